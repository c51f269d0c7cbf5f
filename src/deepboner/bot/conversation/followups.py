"""Answers a follow-up from the session's evidence, searching once more if that does not hold it."""

from asyncio import to_thread
from dataclasses import replace

from deepboner.bot.conversation.replies import after_the_run, plain
from deepboner.bot.conversation.results import version_buttons
from deepboner.bot.messages import Reply
from deepboner.bot.spending import OverLimit
from deepboner.bot.store.sessions import Session
from deepboner.bot.turn import Turn
from deepboner.research.changes.regrading import Regrading
from deepboner.research.followup.asking import Context
from deepboner.research.prose import note
from deepboner.research.report.wording import count, first_few
from deepboner.research.state import State

# So many of them cost about as much as a run, and count as one against the daily limits.
_FOLLOW_UPS_A_RUN = 5


def context_of(session: Session) -> Context:
    return Context.model_validate(session.memory.get("context", {}))


async def answer(turn: Turn, text: str) -> None:
    if after_the_run(turn):
        return
    session = turn.current
    services, context = turn.services, context_of(session)
    limit = await _count(turn) if services.roles else None
    engine = (replace(services, roles=None) if limit else services).engine(session)
    state = before = await turn.load(State)
    found = await engine.follow_up(state, text, context)
    if found.search:
        if limit := limit if services.roles else await _count(turn):
            turn.say(plain(f"This session's evidence does not answer that, and I cannot search now. {limit}"))
            return
        await turn.say_now("searching", Reply(blocks=found.blocks))
        state = await engine.look_further(state.model_copy(update={"usage": found.usage}), found.search)
        found = await engine.follow_up(state, text, context)
    reply = Reply(blocks=found.blocks)
    if (tokens := found.usage.tokens - before.usage.tokens) > 0:
        reply.blocks.append(note(f"{count(tokens, 'token')} for this answer."))
    if limit:
        reply.blocks.append(note("I answered without the model, as the daily limit is reached."))
    if state.version != before.version and (moves := await to_thread(lambda: Regrading(before, state).moves)):
        reply.blocks.append(note(f"That search made version {state.version}: {first_few(moves, 4)}."))
        reply.buttons = version_buttons(session)
    if state is not before or found.usage != state.usage:
        # A search that failed answered nothing, so asking again must run it again.
        further = before.further if state is not before and state.further_failed else state.further
        turn.update(state.model_copy(update={"usage": found.usage, "further": further}))
    session.memory["context"] = found.context.model_dump()
    turn.say(reply)


async def _count(turn: Turn) -> OverLimit | None:
    """Count a follow-up that searches or calls a model. Returns the limit that forbids it, if one does."""
    number = turn.current.memory.get("costly_follow_ups", 0) + 1
    if number % _FOLLOW_UPS_A_RUN == 0:
        try:
            await turn.spend()
        except OverLimit as limit:
            return limit
    turn.current.memory["costly_follow_ups"] = number
    return None
