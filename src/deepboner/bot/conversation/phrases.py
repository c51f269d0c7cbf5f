"""The patterns of `phrases.toml`, and a message in the form that they expect."""

import re
import tomllib
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from deepboner.research.changes.identifiers import IDENTIFIER
from deepboner.research.evidence.classes import find_class
from deepboner.research.evidence.drugs import find_drugs

_MARKS = str.maketrans({"’": "'", **dict.fromkeys('*`"“”,<>', " ")})
_EMOJI = re.compile(r"(?<!\w):[a-z_+\d-]{1,40}:(?!\w)|[\u2600-\u27bf\ufe0f\U0001f000-\U0001faff]")
_CLAUSE_END = re.compile(r"[,.;!?]+\s+|\s[-–—]+\s|\n|\s(?:so|then|and then)\s")


@dataclass(frozen=True)
class Phrase:
    words: str
    """Without greetings and politeness."""
    is_question: bool
    """It ends in a question mark and is no polite request."""


def phrase(text: str, *, addressed: bool) -> Phrase:
    words = _EMOJI.sub(" ", text).translate(_MARKS)
    words = " ".join(_with_placeholders(words).split()).lstrip("/!_ ")
    is_question = "?" in words[len(words.rstrip("?!._ ")) :]
    words = words.rstrip("?!.…_ ")
    openings = ("request", "opening", "name", *(["proposal"] if addressed else []))
    while found := next(((part, m) for part in openings if (m := _edge(part, True).match(words))), None):
        is_question &= found[0] not in ("request", "proposal")
        words = words[found[1].end() :]
    while closing := _edge("closing", False).search(words) or _edge("name", False).search(words):
        words = words[: closing.start()]
    return Phrase(words.rstrip("?!. "), is_question)


def clauses(text: str) -> list[str]:
    """The whole text, and then what follows each break in it."""
    return [text, *(text[end.end() :] for end in _CLAUSE_END.finditer(text))][:6]


def first_clause(text: str) -> str:
    return _CLAUSE_END.split(text, maxsplit=1)[0]


def calls_the_bot(text: str) -> bool:
    """By name, as one would a colleague: "DeepBoner, stop"."""
    return bool(re.match(r"\W*(?:(?:hey|hi|ok) )?(?:@deep ?boner\b|(?:deep ?boner|bot) ?[,:])", text, re.I))


def actions() -> list[str]:
    return list(_file()["actions"])


@cache
def pattern(*path: str) -> re.Pattern[str]:
    value: Any = _file()
    for key in path:
        value = value[key]
    return re.compile(_expanded(value))


@cache
def word_pattern(name: str) -> re.Pattern[str]:
    return re.compile(rf"(?<![\w'-]){pattern('talk', name).pattern}(?![\w'-])")


def _with_placeholders(text: str) -> str:
    text = IDENTIFIER.sub(lambda found: "\0" + found[0][len(found[0].rstrip(".;:?!")) :], text)
    for mention in reversed(find_drugs(text)):
        text = f"{text[: mention.start]}\1{text[mention.end :]}"
    if found := find_class(text):
        text = f"{text[: found[1]]}\1{text[found[2] :]}"
    text = re.sub(r"\b(?:low|high)[ -]dose \x01", "\1", text.lower())
    return re.sub(r"\b(?:19|20)\d\d\b", "YEAR", text).replace("\0", "ID").replace("\1", "DRUG")


@cache
def _edge(part: str, at_start: bool) -> re.Pattern[str]:
    words = pattern("parts", part).pattern
    return re.compile(rf"{words}[.!:;]* (?:[-–—] )?" if at_start else rf"[.!?]* {words}$")


def _expanded(value: str) -> str:
    parts = _file()["parts"] | _file()["talk"]
    alternatives = "|".join(value.strip().splitlines())
    return "(?:" + re.sub(r"<([a-z]+)>", lambda name: _expanded(parts[name[1]]), alternatives) + ")"


@cache
def _file() -> dict[str, Any]:
    return tomllib.loads(Path(__file__).with_name("phrases.toml").read_text(encoding="utf-8"))
