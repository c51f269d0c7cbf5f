"""What a message means."""

import re

from deepboner.bot.conversation import followups, research
from deepboner.bot.conversation.examples import asks_for_help, examples
from deepboner.bot.messages import Incoming, Reply
from deepboner.bot.store.sessions import Session
from deepboner.bot.turn import Turn
from deepboner.research.agents.question import LONGEST_QUESTION
from deepboner.research.prose import paragraph

_STOP = re.compile(r"(?:please )?(?:stop|cancel)(?: please| now)?[.!]*", re.IGNORECASE)


def is_for_bot(message: Incoming, session: Session) -> bool:
    """Whether an unmentioned message in a session's thread is meant for the bot. Others are never stored.

    The acknowledgement waits for this, so it must be quick.
    """
    text = message.text.strip()
    return not message.mentions_others and (text.endswith("?") or bool(_STOP.fullmatch(text)))


async def respond(turn: Turn) -> None:
    text, session = turn.message.text.strip(), turn.session
    if asks_for_help(text):
        turn.say(Reply(blocks=examples()))
    elif len(text) > LONGEST_QUESTION:
        turn.say(_too_long(text))
    elif session and _STOP.fullmatch(text):
        await research.stop(turn)
    elif session and await _continues(turn, text):
        await followups.answer(turn, text)
    else:
        await research.begin(turn, text)


async def _continues(turn: Turn, text: str) -> bool:
    session = turn.current
    if turn.message.kind == "command" or session.status in ("declined", "failed"):
        return False
    # A DM without threads holds one session after another.
    return session.place.thread is not None or not await research.stands_alone(text)


def _too_long(text: str) -> Reply:
    limit = f"That is {len(text):,} characters long, and I read up to {LONGEST_QUESTION:,}."
    return Reply(blocks=[paragraph(f"{limit} Please ask again in a sentence or two.")])
