"""Which earlier session a message is about, when it does not stand in that session's thread."""

import re
from asyncio import to_thread
from datetime import timedelta

import sqlalchemy as sa

from deepboner.bot.conversation.intents import Intent
from deepboner.bot.messages import Reply
from deepboner.bot.store.sessions import Session
from deepboner.bot.store.tables import sessions
from deepboner.bot.turn import Turn
from deepboner.research.agents.question import understand
from deepboner.research.agents.question_words import aspects_in
from deepboner.research.agents.roles import UnclearQuestion
from deepboner.research.evidence.classes import find_class
from deepboner.research.evidence.conditions import find_conditions
from deepboner.research.evidence.drugs import find_drugs
from deepboner.research.prose import Block, link, note

_STILL_TALKING = timedelta(days=1)
_RECENT = timedelta(days=30)
_MOST_COMPARED = 300
_REFERS_BACK = re.compile(
    r"^\W*(?:and|but|what about|how about|why|same)\b"
    r"|\b(?:it|its|they|them|their|these|those|(?:first|second|third|top) (?:one|two|three))\b"
    r"|\b(?:the|that|this) (?:trial|study|paper|report|list|ranking)\b",
    re.IGNORECASE,
)
_OPEN_QUESTION = re.compile(
    r"^\W*deep\b|\b(?:repurpos\w+|what else (?:is|could|might|can)|other uses)\b"
    r"|\b(?:drugs?|medicines?|medications?|treatments?|compounds?)\b.{0,40}\b(?:for|help|treat|target|inhibit)",
    re.IGNORECASE,
)


def subject_of(question: str) -> dict[str, list[str]]:
    """What two questions must share to be close, however they are worded."""
    aspects = {concept.name for concept in aspects_in(question)}
    conditions = {mention.concept.name for mention in find_conditions(question, typed=True)}
    drugs = {mention.drug for mention in find_drugs(question)}
    drugs |= {found[0].name} if (found := find_class(question)) else set()
    return {"conditions": sorted(conditions - aspects or aspects), "drugs": sorted(drugs)}


def is_new_question(text: str, session: Session) -> bool:
    """For a DM or the terminal, where questions follow each other with no thread to part them."""
    if _REFERS_BACK.search(text):
        return False
    try:
        plan, _ = understand(text)
    except UnclearQuestion:
        return False
    is_open = bool(_OPEN_QUESTION.search(text))
    if plan.condition is None:
        return is_open
    asked, held = (subject_of(question)["conditions"] for question in (plan.condition.name, session.title))
    if asked and asked == held:
        return is_open and not plan.drugs and not plan.qualifiers
    # "Does pregabalin cause dizziness?" names a symptom, and is still about the session's drug.
    named = find_conditions(text, typed=True)
    is_disease = not (named or aspects_in(text)) or any(
        not m.symptom and not aspects_in(m.concept.name) for m in named
    )
    is_side_effect = re.search(r"\b(?:cause|risk|safe|side.effects?|worsen|contraindicated)", text, re.I)
    return (is_disease and not is_side_effect) or (is_open and not plan.drugs)


async def session_meant(turn: Turn, intent: Intent) -> Session | None:
    """The sender's latest session here, for a DM outside its thread or a command that needs no thread."""
    message, place = turn.message, turn.message.place
    reaches_a_run = message.kind == "command" and intent.action in ("stop", "status")
    if place.thread or intent.action in ("new", "silent") or not (place.direct or reaches_a_run):
        return None
    latest = await turn.services.sessions.find(
        *_in_channel(turn, _STILL_TALKING), sessions.c.asker_id == message.sender.id, limit=1
    )
    if not latest or (
        intent.action == "follow_up" and await to_thread(is_new_question, intent.text, latest[0])
    ):
        return None
    if message.kind == "message" and latest[0].status not in ("declined", "failed"):
        pointer = link("its thread", await turn.platform.link(latest[0].place))
        turn.whisper(Reply(blocks=[note("I took that to be about your last question. See ", pointer, ".")]))
    elif not reaches_a_run:
        return None
    return latest[0]


async def similar_question(turn: Turn, subject: dict[str, list[str]]) -> list[Block]:
    """A link to a recent session on the same subject in this channel, if there is one."""
    if not any(subject.values()):
        return []
    answered = sessions.c.status.not_in(("declined", "failed"))
    for session in await turn.services.sessions.find(
        *_in_channel(turn, _RECENT), answered, limit=_MOST_COMPARED
    ):
        if session.memory.get("subject") != subject or session.place == turn.message.place:
            continue
        url = await turn.platform.link(session.place)
        if url and await turn.platform.can_read(session.place, turn.message.sender):
            day = f"{session.created.day} {session.created:%B}"
            return [note(f"{session.asker.name} asked ", link("a similar question", url), f" on {day}.")]
    return []


def _in_channel(turn: Turn, within: timedelta) -> list[sa.ColumnElement[bool]]:
    return [
        sessions.c.platform == turn.message.place.platform,
        sessions.c.channel == turn.message.place.channel,
        sessions.c.updated > (turn.services.clock() - within).timestamp(),
    ]
