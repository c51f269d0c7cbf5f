"""The reader: the model reads again the records that decide the grades, and points at sentences by number."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from deepboner.research.agents.model.calls import Job, Prompt
from deepboner.research.agents.model.failures import ModelFailure
from deepboner.research.agents.model.meter import Bill
from deepboner.research.agents.model.turn import Turn, studies_of
from deepboner.research.evidence.checks import readings as checks
from deepboner.research.evidence.findings import Candidate, Design, Direction, Finding, Species
from deepboner.research.evidence.sentences import Sentence, sentences
from deepboner.research.wordlists import rows

_MOST_DRUGS = 7
_MOST_RECORDS = 12
_BATCH = 5
_MOST_CHARACTERS = 1_500
_SECTION_ORDER = ("title", "conclusion", "results", "unlabelled", "methods", "full_text", "background")


class Reading(BaseModel):
    n: int
    sentence: int
    direction: Direction
    design: Design = "unknown"
    species: Species = "unknown"
    size: int | None = None


class Readings(BaseModel):
    readings: list[Reading]


JOB = Job(Path(__file__).with_name("reader.md"), Readings, max_output=600)
SECOND_JOB = Job(Path(__file__).with_name("second_reader.md"), Readings, max_output=700)


@dataclass(frozen=True, eq=False)
class _Page:
    """What the model is shown of one record."""

    finding: Finding
    sentences: dict[int, Sentence]

    @property
    def shown(self) -> dict[str, Any]:
        numbered = {str(number): sentence.text for number, sentence in self.sentences.items()}
        return {"drug": self.finding.drug, "condition": self.finding.condition, "sentences": numbered}


async def review(turn: Turn, candidates: list[Candidate]) -> list[Finding]:
    pages = await asyncio.to_thread(_deciding_pages, turn, candidates)
    first = await _read(turn, JOB, pages)
    usable = await asyncio.to_thread(_usable, turn, first)
    disputed = [page for page, reading in usable.items() if reading.direction != page.finding.direction]
    second = await _read(turn, SECOND_JOB, disputed)
    if any(second.get(page, True) is None for page in disputed):
        # It misread a control, so none of its readings is worth anything.
        turn.refuse(len(usable))
        return turn.state.findings
    return await asyncio.to_thread(_revised, turn, usable, second)


def _deciding_pages(turn: Turn, candidates: list[Candidate]) -> list[_Page]:
    """Each leader's best study first, then the best that disagrees with it, or else its second best."""
    against = [candidate for candidate in candidates[_MOST_DRUGS:] if candidate.grade == "against"][:2]
    best, further = [], []
    for candidate in turn.visible([*candidates[:_MOST_DRUGS], *against], _MOST_DRUGS + 2):
        if findings := studies_of(candidate):
            best.append(findings[0])
            further += sorted(findings[1:], key=lambda finding: finding.direction == findings[0].direction)[
                :1
            ]
    unread = (finding for finding in [*best, *further][:_MOST_RECORDS] if finding.read_by == "built-in")
    papers = (finding for finding in unread if turn.records[finding.record].kind in ("paper", "preprint"))
    return [_page(turn, finding) for finding in papers if turn.may_show(finding.record)]


def _page(turn: Turn, finding: Finding) -> _Page:
    def order(sentence: Sentence) -> tuple[bool, int, int]:
        # An abstract without headings ends with its results, and a results section opens with the main one.
        position = -sentence.number if sentence.section == "unlabelled" else sentence.number
        return sentence.text not in finding.quote, _SECTION_ORDER.index(sentence.section), position

    kept, room = {}, _MOST_CHARACTERS
    for sentence in sorted(sentences(turn.records[finding.record]), key=order):
        if len(sentence.text) <= room:
            kept[sentence.number] = sentence
            room -= len(sentence.text)
    return _Page(finding, dict(sorted(kept.items())))


async def _read(turn: Turn, job: Job[Readings], pages: list[_Page]) -> dict[_Page, Reading | None]:
    """A page that was not read is absent. None marks one read by a model that failed the controls."""
    kept = {page: await turn.caller.recall(_key(turn, job, page), turn.meter) for page in pages}
    batches = _batches(turn, job, [page for page in pages if kept[page] is None])
    slots = asyncio.Semaphore(turn.caller.calls_at_once)

    async def read(batch: list[_Page]) -> dict[_Page, Any]:
        async with slots:
            return await _read_batch(turn, job, batch)

    for entries in await asyncio.gather(*map(read, batches)):
        kept |= entries
    return {
        page: Reading.model_validate(entry["reading"]) if entry["believed"] else None
        for page, entry in kept.items()
        if entry and (entry["reading"] or not entry["believed"])
    }


def _batches(turn: Turn, job: Job[Readings], pages: list[_Page]) -> list[list[_Page]]:
    batches: list[list[_Page]] = []
    for page in pages:
        if (
            batches
            and len(batches[-1]) < _BATCH
            and turn.caller.fits(job, _prompt(turn, job, [*batches[-1], page]), turn.meter.left // 2)
        ):
            batches[-1].append(page)
        else:
            batches.append([page])
    return batches


async def _read_batch(turn: Turn, job: Job[Readings], pages: list[_Page]) -> dict[_Page, Any]:
    bill = Bill()
    try:
        answer = await turn.caller.ask(job, _prompt(turn, job, pages), turn.meter, remember=False, bill=bill)
    except ModelFailure as failure:
        if failure.cause == "overflow" and len(pages) > 1:
            half = len(pages) // 2
            return await _read_batch(turn, job, pages[:half]) | await _read_batch(turn, job, pages[half:])
        turn.tell(failure)
        return {}
    by_number = {reading.n: reading for reading in answer.readings}
    controls = enumerate(_controls(job), len(pages) + 1)
    believed = all(n in by_number and by_number[n].direction == control[0] for n, control in controls)
    entries = {}
    for n, page in enumerate(pages, 1):
        entries[page] = {
            "believed": believed,
            "reading": by_number[n].model_dump() if n in by_number else None,
        }
        await turn.caller.remember(
            _key(turn, job, page), entries[page], turn.meter, bill if n == 1 else Bill()
        )
    return entries


def _prompt(turn: Turn, job: Job[Readings], pages: Sequence[_Page]) -> Prompt:
    shown = [page.shown for page in pages]
    for _, drug, condition, *texts in _controls(job):
        shown.append({"drug": drug, "condition": condition, "sentences": dict(enumerate(texts, 1))})
    return {"records": [{"n": n, **record} for n, record in enumerate(shown, 1)]}


def _controls(job: Job[Readings]) -> list[list[str]]:
    return rows(__file__, "reading_controls.txt") if job is SECOND_JOB else []


def _key(turn: Turn, job: Job[Readings], page: _Page) -> str:
    return turn.caller.key(job, {"record": page.finding.record, **page.shown})


def _usable(turn: Turn, readings: dict[_Page, Reading | None]) -> dict[_Page, Reading]:
    usable = {}
    for page, reading in readings.items():
        sentence = page.sentences.get(reading.sentence) if reading else None
        record = turn.records[page.finding.record]
        if reading and sentence and checks.bears_out(record, sentence, page.finding, reading.direction):
            usable[page] = reading
        else:
            turn.refuse()
    return usable


def _revised(turn: Turn, first: dict[_Page, Reading], second: dict[_Page, Reading | None]) -> list[Finding]:
    revisions = []
    for page, reading in first.items():
        old, record = page.finding, turn.records[page.finding.record]
        new = checks.with_study(old, record, reading.design, reading.species, reading.size)
        if reading.direction != old.direction:
            again = second.get(page)
            if again and again.direction == reading.direction:
                quote = old.quote if reading.direction == "unclear" else page.sentences[reading.sentence].text
                new = checks.redirected(new, reading.direction, quote)
            elif old.sure and reading.direction != "unclear":
                new = checks.redirected(new, "unclear", old.quote)
            else:
                turn.refuse()
                continue
        revisions.append((old, new.model_copy(update={"read_by": "model"})))
    findings, refused = checks.without_unearned_grades(turn.state, revisions)
    turn.refuse(refused)
    turn.contributed = refused < len(revisions)
    return findings
