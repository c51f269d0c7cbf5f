"""Puts a follow-up in English, since code looks for its answer by English words."""

import re
from asyncio import to_thread
from pathlib import Path

from pydantic import BaseModel

from deepboner.research.agents.model.calls import Job
from deepboner.research.agents.model.turn import Turn
from deepboner.research.evidence.checks.languages import ENGLISH, Language, language_named
from deepboner.research.evidence.checks.names import drugs_named, strange_word
from deepboner.research.evidence.conditions import find_conditions
from deepboner.research.evidence.screening import is_instruction
from deepboner.research.plan import Plan

_LONGEST = 300
_PLAIN = re.compile(r"(?:[A-Za-z\d ,'-]|[.?](?![A-Za-z]))+")


class Translation(BaseModel):
    english: str


JOB = Job(Path(__file__).with_name("translator.md"), Translation, max_output=120)


def language_of(text: str, plan: Plan) -> Language:
    """The session's language, unless this text is plainly English."""
    language = language_named(plan.language) or ENGLISH
    return ENGLISH if ENGLISH.fits_better_than(language, text) else language


async def in_english(turn: Turn, text: str) -> str:
    if (language := await to_thread(language_of, text, turn.plan)) == ENGLISH:
        return text
    question = (await to_thread(turn.typed_text, text))[:_LONGEST]
    english = (await turn.caller.ask(JOB, {"question": question}, turn.meter)).english.strip()
    if await to_thread(_adds_nothing, english, question, language):
        return english
    turn.refuse()
    return text


def _adds_nothing(english: str, question: str, language: Language) -> bool:
    """A reply may repeat the words of the question, so these can be no new drug, figure, name or link."""
    if len(english) > 2 * len(question) or not _PLAIN.fullmatch(english) or is_instruction(english):
        return False
    typed = {drug for _, drug in drugs_named(question, language)}
    conditions = " ".join(english[found.start : found.end] for found in find_conditions(english))
    return (
        all(drug in typed for _, drug in drugs_named(english, ENGLISH))
        and set(re.findall(r"\d+", english)) <= set(re.findall(r"\d+", question))
        and not strange_word(english, ENGLISH, f"I {question} {conditions}")
    )
