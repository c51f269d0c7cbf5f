"""The conversation in a research session's thread."""

from asyncio import to_thread
from collections.abc import Awaitable, Callable

from deepboner.bot.conversation import adding, followups, research, standing, steering, watching
from deepboner.bot.conversation.finding import is_new_question
from deepboner.bot.conversation.intents import Action, Intent, intent_of
from deepboner.bot.conversation.replies import plain
from deepboner.bot.conversation.results import send_export
from deepboner.bot.messages import Incoming, Reply
from deepboner.bot.store.sessions import Session
from deepboner.bot.turn import Turn
from deepboner.research.prose import code

_HANDLERS: dict[Action, Callable[[Turn, str], Awaitable[None]]] = {
    "follow_up": followups.answer,
    "stop": research.stop,
    "deeper": steering.dig_deeper,
    "status": standing.status,
    "sources": standing.sources,
    "export": send_export,
    "exclude": steering.exclude,
    "correct": steering.correct,
    "limit": steering.limit,
    "undo": steering.undo,
    "add": adding.add,
    "watch": watching.watch,
    "unwatch": watching.unwatch,
    "recheck": watching.recheck_now,
}
_WITHOUT_A_REPORT = ("declined", "failed")


def is_for_bot(message: Incoming, session: Session) -> bool:
    if session.status in _WITHOUT_A_REPORT:
        # The asker was invited to put the question again.
        may_retry = message.sender.id == session.asker.id and not message.mentions_others
        return may_retry and intent_of(message).action == "follow_up"
    return intent_of(message).action != "silent"


async def respond(turn: Turn, intent: Intent) -> None:
    if turn.current.status in _WITHOUT_A_REPORT or await _is_new(turn, intent):
        await without_research(turn, intent)
    elif intent.action != "silent":
        _in_the_open(turn, intent)
        request: Intent | None = intent
        while request and not turn.outcome.deferred:
            await _HANDLERS[request.action](turn, request.text)
            request = request.then
        if blocks := research.mention_note(turn):
            turn.current.memory["told_to_mention"] = True
            turn.say(Reply(blocks=blocks))


async def without_research(turn: Turn, intent: Intent) -> None:
    """Here anything but a bare command is a question: "watch and wait in lymphoma", "status epilepticus"."""
    text = turn.message.text.strip()
    if intent.action == "silent":
        return
    if intent.action in ("new", "follow_up"):
        await research.begin(turn, intent.text)
    elif not intent.plain and await to_thread(research.is_researchable, text):
        await research.begin(turn, text)
    elif turn.message.uploads:
        turn.say(plain("Ask a question along with the file, or attach it in the thread of a question."))
    else:
        turn.say(
            plain(
                "There is no research here to apply that to. Say it in the thread of a question, which ",
                code("history"),
                " can find for you, or ask a new one.",
            )
        )


async def _is_new(turn: Turn, intent: Intent) -> bool:
    if intent.action == "new" or (intent.action == "follow_up" and turn.message.kind == "command"):
        return True
    # In a DM or the terminal, one question follows another in the same place.
    may_be = intent.action in ("follow_up", "add") and not intent.plain and turn.message.place.direct
    return may_be and await to_thread(is_new_question, intent.text, turn.current)


def _in_the_open(turn: Turn, intent: Intent) -> None:
    """Only its sender sees a slash command, but what it does to a shared session is for everyone to see."""
    if turn.message.kind == "command" and intent.action not in ("status", "sources"):
        if not turn.received.deferred:
            turn.whisper(plain("I will answer in the thread."))
        turn.message = turn.message.model_copy(update={"kind": "message"})
