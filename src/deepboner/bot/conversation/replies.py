"""The small replies that every part of the conversation makes."""

from deepboner.bot.messages import Button, Reply
from deepboner.bot.turn import Turn
from deepboner.research.prose import Span, note, paragraph
from deepboner.research.state import State


def plain(*parts: str | Span, buttons: list[Button] | None = None) -> Reply:
    return Reply(blocks=[paragraph(*parts)], buttons=buttons or [])


def button(turn: Turn, label: str, command: str) -> Button:
    return Button(label=label, command=command, session=turn.current.id)


async def latest_state(turn: Turn) -> State:
    """With whatever an earlier request in the same message has changed."""
    changed = turn.outcome.state
    return changed if isinstance(changed, State) else await turn.load(State)


def after_the_run(turn: Turn) -> bool:
    """Put the message off if research is running, and say so once. Returns whether it was put off."""
    if not turn.current.busy:
        return False
    if not turn.received.deferred:
        turn.say(Reply(blocks=[note("Noted. I will come to that as soon as this run ends.")]))
    turn.later()
    return True
