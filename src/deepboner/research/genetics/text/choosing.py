"""The HPO agent's model form. The model chooses among looked-up terms, so it cannot invent an id."""

import asyncio
from pathlib import Path
from typing import Any, NamedTuple

from pydantic import BaseModel

from deepboner.research.agents.model.calls import Caller, Job
from deepboner.research.agents.model.failures import ModelFailure
from deepboner.research.agents.model.meter import Meter
from deepboner.research.genetics.phenotypes import PatientTerm
from deepboner.research.genetics.text.clauses import clauses
from deepboner.research.genetics.text.reader import TermReader
from deepboner.research.genetics.text.words import sentences

_CHOICES_A_PASSAGE = 4
_LONGEST_DESCRIPTION = 12_000


class Choice(BaseModel):
    id: str
    present: bool
    words: str


class Choices(BaseModel):
    terms: list[Choice]


class Reading(NamedTuple):
    terms: list[PatientTerm]
    notice: str | None = None
    """Why the model's choice was not used, or not all of it. Safe to post."""


JOB = Job(Path(__file__).with_name("phenotypes.md"), Choices, max_output=2_000)


async def read_with_model(text: str, reader: TermReader, caller: Caller, meter: Meter) -> Reading:
    """The built-in reading is returned if the model may not see patient text, or fails."""
    built_in = await asyncio.to_thread(reader.read, text)
    if not caller.may_read_patients or not text.strip():
        return Reading(built_in)
    if len(text) > _LONGEST_DESCRIPTION:
        return Reading(built_in, "The description is too long for the model, so it was read without one.")
    offered = await asyncio.to_thread(_look_up, text, reader, built_in)
    if not offered:
        return Reading(built_in)
    prompt: dict[str, Any] = {"description": text, "terms": offered}
    try:
        answer = await caller.ask(JOB, prompt, meter, remember=False)
    except ModelFailure as failure:
        return Reading(built_in, failure.notice)
    return await asyncio.to_thread(_verify, answer.terms, text, offered, reader, built_in)


def _look_up(text: str, reader: TermReader, built_in: list[PatientTerm]) -> dict[str, str]:
    items = (item for sentence in sentences(text) for clause in clauses(sentence) for item in clause.items)
    passages = [text[item.words[0].start : item.words[-1].end] for item in items if item.places]
    near = [
        term for passage in dict.fromkeys(passages) for term in reader.closest(passage, _CHOICES_A_PASSAGE)
    ]
    return {term.id: term.name for term in built_in + near}


def _verify(
    choices: list[Choice], text: str, offered: dict[str, str], reader: TermReader, built_in: list[PatientTerm]
) -> Reading:
    """Keep a choice that was offered and whose words are in the description and bear on the term."""
    flat = " ".join(text.lower().split())
    matched = {term.id: term.words for term in built_in}
    terms = []
    for choice in choices:
        if choice.id in offered and " ".join(choice.words.lower().split()) in flat:
            # The model's own quotation is not kept: it may hold a name or a date.
            words = reader.words_for(choice.id, choice.words) or matched.get(choice.id)
            if words:
                terms.append(
                    PatientTerm(id=choice.id, name=offered[choice.id], present=choice.present, words=words)
                )
    if built_in and not terms:
        return Reading(
            built_in, "The model chose no term that could be checked, so the description was read without it."
        )
    dropped = len(choices) - len(terms)
    notice = (
        f"Left out {dropped} of the model's terms, which the description did not bear out."
        if dropped
        else None
    )
    return Reading(reader.reconcile(terms), notice)
