"""Answers a follow-up from the session's evidence, searching once more if that does not hold it."""

from deepboner.bot.messages import Reply
from deepboner.bot.turn import Turn
from deepboner.research.followup.asking import Context
from deepboner.research.state import State


async def answer(turn: Turn, text: str) -> None:
    session = turn.current
    if session.busy:
        turn.later()
        return
    engine = turn.services.engine(session)
    state = await turn.load(State)
    context = Context.model_validate(session.memory.get("context", {}))
    found = await engine.follow_up(state, text, context)
    if found.search:
        await turn.say_now("searching", Reply(blocks=found.blocks))
        state = await engine.look_further(state, found.search)
        found = await engine.follow_up(state, text, context)
        turn.update(state)
    if found.usage != state.usage:
        turn.update(state.model_copy(update={"usage": found.usage}))
    session.memory["context"] = found.context.model_dump()
    turn.say(Reply(blocks=found.blocks))
