"""Who handles a message: what any thread understands, a session's own conversation, or a new session."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass

from deepboner.bot.conversation import forgetting, history, research, thread
from deepboner.bot.conversation.cases import routing as cases
from deepboner.bot.conversation.cases.opening import KIND as CASE
from deepboner.bot.conversation.examples import case_examples, examples, thread_examples
from deepboner.bot.conversation.finding import session_meant
from deepboner.bot.conversation.intents import Intent, intent_of
from deepboner.bot.conversation.replies import plain
from deepboner.bot.messages import Incoming, Reply
from deepboner.bot.store.sessions import Session
from deepboner.bot.turn import Turn
from deepboner.research.agents.question import LONGEST_QUESTION


@dataclass(frozen=True)
class Conversation:
    is_for_bot: Callable[[Incoming, Session], bool]
    respond: Callable[[Turn, Intent], Awaitable[None]]


_CONVERSATIONS = {
    research.KIND: Conversation(thread.is_for_bot, thread.respond),
    CASE: Conversation(cases.is_for_bot, cases.respond),
}
"""What handles the messages in a thread, by the kind of its latest session."""

_OPENERS: list[Callable[[Turn], Awaitable[bool]]] = [cases.take]
"""Each may take a message as the start of another kind of session, and returns whether it did."""

_ANYWHERE = ("help", "history", "forget")


def is_for_bot(message: Incoming, session: Session) -> bool:
    """Whether an unmentioned message in a session's thread is meant for the bot. Others are never stored.

    The acknowledgement waits for this, so it must be quick.
    """
    if "case" in session.memory and cases.is_for_bot(message, session):
        return True
    return _CONVERSATIONS[session.kind].is_for_bot(message, session) or intent_of(message).action in _ANYWHERE


async def respond(turn: Turn) -> None:
    await _route(turn)
    await cases.wipe_if_personal(turn)


async def _route(turn: Turn) -> None:
    for opener in _OPENERS if turn.message.kind != "button" else []:
        if await opener(turn):
            return
    intent = intent_of(turn.message)
    if intent.action == "help" and turn.session and turn.session.kind == CASE:
        turn.say(Reply(blocks=case_examples()))
    elif intent.action == "help":
        is_research = (
            turn.session and turn.session.kind == research.KIND and turn.session.status != "declined"
        )
        turn.say(Reply(blocks=thread_examples() if is_research else examples()))
    elif intent.action == "history":
        await history.answer(turn, intent.text)
    elif len(turn.message.text) > LONGEST_QUESTION:
        turn.say(_too_long(turn.message.text))
    else:
        turn.session = turn.session or await session_meant(turn, intent)
        await _converse(turn, intent)


async def _converse(turn: Turn, intent: Intent) -> None:
    if turn.session is None:
        await thread.without_research(turn, intent)
    elif intent.action == "forget":
        await forgetting.forget(turn, intent)
    else:
        await _CONVERSATIONS[turn.session.kind].respond(turn, intent)


def _too_long(text: str) -> Reply:
    limit = f"That is {len(text):,} characters long, and I read up to {LONGEST_QUESTION:,}."
    return plain(f"{limit} Please ask again in a sentence or two.")
