"""Answers a follow-up from the session's evidence, searching once more if that does not hold it."""

from asyncio import to_thread

from deepboner.bot.conversation.replies import after_the_run
from deepboner.bot.conversation.results import version_buttons
from deepboner.bot.messages import Reply
from deepboner.bot.store.sessions import Session
from deepboner.bot.turn import Turn
from deepboner.research.changes.regrading import Regrading
from deepboner.research.followup.asking import Context
from deepboner.research.prose import note
from deepboner.research.report.wording import first_few
from deepboner.research.state import State


def context_of(session: Session) -> Context:
    return Context.model_validate(session.memory.get("context", {}))


async def answer(turn: Turn, text: str) -> None:
    if after_the_run(turn):
        return
    session = turn.current
    engine, context = turn.services.engine(session), context_of(session)
    state = before = await turn.load(State)
    found = await engine.follow_up(state, text, context)
    if found.search:
        await turn.say_now("searching", Reply(blocks=found.blocks))
        state = await engine.look_further(state, found.search)
        found = await engine.follow_up(state, text, context)
    reply = Reply(blocks=found.blocks)
    if state.version != before.version and (moves := await to_thread(lambda: Regrading(before, state).moves)):
        reply.blocks.append(note(f"That search made version {state.version}: {first_few(moves, 4)}."))
        reply.buttons = version_buttons(session)
    if state is not before or found.usage != state.usage:
        # A search that failed answered nothing, so asking again must run it again.
        further = before.further if state is not before and state.further_failed else state.further
        turn.update(state.model_copy(update={"usage": found.usage, "further": further}))
    session.memory["context"] = found.context.model_dump()
    turn.say(reply)
