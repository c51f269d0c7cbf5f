"""What a message asks for, and whether it is meant for the bot at all. No model is involved."""

import re
from dataclasses import dataclass, replace
from itertools import islice
from typing import Literal, cast

from deepboner.bot.conversation import phrases
from deepboner.bot.conversation.examples import asks_for_help
from deepboner.bot.conversation.phrases import Phrase, pattern, phrase, word_pattern
from deepboner.bot.messages import Incoming
from deepboner.research.agents.question_words import aspects_in, qualifiers_in
from deepboner.research.evidence.conditions import find_conditions
from deepboner.research.evidence.drugs import find_drugs

Action = Literal[
    "follow_up",
    "new",
    "stop",
    "deeper",
    "status",
    "sources",
    "export",
    "exclude",
    "correct",
    "undo",
    "add",
    "limit",
    "forget",
    "watch",
    "unwatch",
    "recheck",
    "history",
    "help",
    "silent",
]

_LONGEST_COMMAND = 400
_LONGEST_FRAGMENT = 7
# A question mark turns these into a follow-up: "only in humans?" changes nothing.
_CHANGING = ("stop", "exclude", "correct", "undo", "add", "limit", "forget", "unwatch")
_EDITING = ("exclude", "correct", "undo", "add", "limit")
_AFTER_AN_EDIT = ("export", "deeper", "watch", "status", "sources")
_JOINT = re.compile(r"(?:[,;.] (?:and )?| and )(?:then )?| then ", re.IGNORECASE)
_MOST_JOINTS = 3
_NEW = re.compile(r"new(?: (?:question|topic|search|research))?\s*:\s*(?=\S)", re.IGNORECASE)
_LITERATURE = (".pdf", ".ris", ".nbib", ".bib")
_OFFERS_A_FILE = re.compile(
    r"(?:add|include|read|import)(?: (?:in|this|these|it|them|the|attached|one|papers?|files?|pdf|ris|refs"
    r"|references|study|trial|to|evidence|report|session))*"
)
_GOES_ON = re.compile(r"\W*(?:(?:ok|okay|so|but)\W+)?(?:and|what about|how about|same for)\b", re.IGNORECASE)
_ABBREVIATION = re.compile(r"\b[A-Z][A-Z\d-]{1,6}s?\b")
_PROPER_NAME = re.compile(
    r"^[A-Z][a-z]+(?=[,:] | [-–—] )|(?<=[a-z,] )[A-Z][a-z]+\b(?! (?:et al|\(?\d{4}|trial|study|paper|review))"
)


@dataclass(frozen=True)
class Intent:
    action: Action
    text: str
    """From where the request begins."""
    plain: bool = False
    """It is worded so that it could mean nothing else."""
    then: "Intent | None" = None
    """A second request in the same message: "exclude pregabalin and export csv"."""


def intent_of(message: Incoming) -> Intent:
    """What the message would mean in a research thread."""
    text = message.text.strip()
    addressed = is_addressed(message)
    if message.mentions_others and not addressed:
        return Intent("silent", text)
    command = _commands(text, addressed) if len(text) <= _LONGEST_COMMAND else None
    if addressed and (new := _NEW.match(text)):
        return Intent("new", text[new.end() :])
    if message.uploads and command is None and (addressed or _offers_literature(message)):
        return Intent("add", text)
    if command:
        return command
    if not addressed:
        return Intent("follow_up" if _asks_about_evidence(text) else "silent", text)
    if asks_for_help(text):
        return Intent("help", text, plain=True)
    return Intent("silent" if _needs_no_answer(message) else "follow_up", text)


def is_addressed(message: Incoming) -> bool:
    by_platform = message.mentions_bot or message.place.direct or message.kind != "message"
    return by_platform or phrases.calls_the_bot(message.text)


def warm_up() -> None:
    for addressed in (False, True):
        _command("What about aspirin in gout", addressed)
    _asks_about_evidence("And in the rain?")


def _commands(text: str, addressed: bool) -> Intent | None:
    """A change may be followed by an unmistakable request of another kind."""
    for joint in islice(_JOINT.finditer(text), _MOST_JOINTS):
        first = _command(text[: joint.start()], addressed)
        if not first or first.action not in _EDITING:
            continue
        then = _commands(text[joint.end() :], addressed=False)
        if then and then.action != first.action and then.action in (*_EDITING, *_AFTER_AN_EDIT):
            return replace(first, then=then)
    return _command(text, addressed)


def _command(text: str, addressed: bool) -> Intent | None:
    if action := _action(phrase(text, addressed=addressed), "plain"):
        return Intent(action, text, plain=True)
    for rest in phrases.clauses(text) if addressed else []:
        for clause in dict.fromkeys([rest, phrases.first_clause(rest)]):
            said = phrase(clause, addressed=True)
            # "Stop, or carry on with the drug?" is one question.
            said = Phrase(said.words, phrase(rest, addressed=True).is_question)
            if action := _action(said, "plain") or _action(said, "addressed"):
                return Intent(action, text if action == "correct" else rest)
    return None


def _action(said: Phrase, form: str) -> Action | None:
    for action in phrases.actions():
        expected = pattern("actions", action, form)
        fits = expected.fullmatch(said.words) if form == "plain" else expected.match(said.words)
        if fits and not (said.is_question and action in _CHANGING):
            return cast(Action, action)
    return None


def _offers_literature(message: Incoming) -> bool:
    words = phrase(message.text[:_LONGEST_COMMAND], addressed=False).words
    is_literature = all(upload.name.lower().endswith(_LITERATURE) for upload in message.uploads)
    return bool(_OFFERS_A_FILE.fullmatch(words)) or (is_literature and not message.text.strip())


def _needs_no_answer(message: Incoming) -> bool:
    """Thanks, and remarks about the bot to someone else."""
    if message.kind != "message" or len(message.text) > _LONGEST_COMMAND:
        return False
    if "?" not in message.text and not re.search(r"\w", word_pattern("thanks").sub("", message.text.lower())):
        return True
    said = phrase(message.text, addressed=True)
    asks = "?" in message.text or pattern("talk", "asking").match(said.words)
    return message.mentions_others and not (asks or pattern("talk", "telling").match(said.words))


def _asks_about_evidence(text: str) -> bool:
    """A question on the evidence that names no person and nothing of the working day."""
    if len(text) > _LONGEST_COMMAND:
        return False
    said = phrase(text, addressed=False)
    words = word_pattern("impersonal").sub("", said.words)
    if word_pattern("people").search(words) or word_pattern("office").search(words) or _names_someone(text):
        return False
    goes_on = bool(_GOES_ON.match(text)) and (said.is_question or "about" in words)
    last = phrase(phrases.clauses(text)[-1], addressed=False).words
    opens = any(pattern("talk", "asking").match(part) for part in (said.words, last if "?" in text else ""))
    # Without its question mark, "what a paper" or "have a look at the trial" is a remark.
    asks = opens and (
        "?" in text or not re.match(r"what an?\b|how \w+(?: that|$)|have|do |will|would|should", words)
    )
    is_fragment = said.is_question and len(words.split()) <= _LONGEST_FRAGMENT and not words.endswith("right")
    if not (asks or goes_on or is_fragment or pattern("talk", "telling").match(said.words)):
        return False
    if word_pattern("evidence").search(said.words) or (goes_on and _ABBREVIATION.search(text)):
        return True
    return bool(qualifiers_in(text) or aspects_in(text) or find_conditions(text, typed=True))


def _names_someone(text: str) -> bool:
    medical = [(m.start, m.end) for m in find_drugs(text)]
    medical += [(m.start, m.end) for m in find_conditions(text, typed=True)]
    return any(
        not any(start <= name.start() < end for start, end in medical)
        and not pattern("parts", "opening").fullmatch(name[0].lower())
        and not word_pattern("thanks").fullmatch(name[0].lower())
        for name in _PROPER_NAME.finditer(text)
    )
