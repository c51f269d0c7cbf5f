"""Notice when a record that a report cites is retracted, questioned, stopped or given results. No model."""

from collections.abc import Iterable
from dataclasses import dataclass

from deepboner.research import gathering
from deepboner.research.changes.adding import public_id
from deepboner.research.changes.regrading import Regrading
from deepboner.research.evidence.records import Record
from deepboner.research.prose import Block, bold, bullet, link, paragraph
from deepboner.research.report.assemble import assemble
from deepboner.research.report.citations import address, short_name
from deepboner.research.report.wording import shorten
from deepboner.research.sources.sources import Found, Sources
from deepboner.research.state import State

Marks = dict[str, list[str]]
"""For each cited record's public id, the events that the report already knows of."""

_MOST_LINES = 8
_EVENTS = {
    "retracted": "was retracted, and now counts for nothing",
    "concern": "got an expression of concern",
    "results": "posted results",
    "stopped": "was stopped",
}


@dataclass(frozen=True)
class Recheck:
    """The records as the sources have them today. One that is absent was not checked, and is not clean."""

    records: dict[str, Record]
    failed: bool

    def has_news(self, marks: Marks) -> bool:
        return any(key in self.records and _news(self.records[key], known) for key, known in marks.items())

    def unchecked(self, marks: Marks) -> int:
        return sum(key not in self.records for key in marks)


async def recheck(sources: Sources, ids: Iterable[str]) -> Recheck:
    """One batch of requests, however many sessions the ids come from."""
    found = await sources.session(fresh=True).fetch(sorted(set(ids)))
    told = [record for record in found.records if record.kind != "paper" or record.standing != "unchecked"]
    records = {f"doi:{record.doi.lower()}": record for record in told if record.doi}
    records |= {record.id: record for record in told}
    return Recheck(records, any(search.failure for search in found.searches))


def marks_of(state: State) -> Marks:
    return {key: _events(record) for record in _cited(state) if (key := public_id(record))}


def with_news(state: State, fresh: Recheck) -> tuple[State, list[Block]]:
    """The next version, and what happened with its effect on the grades. No blocks if nothing did."""
    after, lines = state.working_copy(), []
    for held in _cited(state):
        record = fresh.records.get(public_id(held))
        if record is None or not (events := _news(record, _events(held))):
            continue
        # A paper keeps its text, which may be an attached file's or hold a full text.
        current = record if record.trial else held.model_copy(update={"standing": record.standing})
        gathering.take(after, Found(records=[current]), replace=True)
        lines.append(_line(current, events))
    if not lines:
        return state, []
    gathering.read_new(after)
    after.version += 1
    more = [paragraph(f"And {len(lines) - _MOST_LINES} more.")] if len(lines) > _MOST_LINES else []
    head = paragraph(bold("The evidence behind this report has changed."))
    effect = [paragraph("Effect on the grades:"), *Regrading(state, after).blocks()]
    return after, [head, *lines[:_MOST_LINES], *more, *effect]


def _cited(state: State) -> list[Record]:
    report = assemble(state)
    ids = [
        record_id
        for candidate in report.candidates
        for record_id in (*(p.record for p in candidate.findings), *(p.record for p in candidate.safety))
    ]
    ids += [trial for candidate in report.candidates for trial in candidate.trials]
    ids += [step.support.record for chain in report.hypotheses for step in chain.links if step.support]
    return [state.records[record_id] for record_id in dict.fromkeys(ids) if record_id in state.records]


def _events(record: Record) -> list[str]:
    holds = {
        "retracted": record.retracted,
        "concern": record.standing == "concern",
        "results": record.trial and record.trial.has_results,
        "stopped": record.trial and record.trial.stopped,
    }
    return [event for event, happened in holds.items() if happened]


def _news(record: Record, known: list[str]) -> list[str]:
    return [event for event in _events(record) if event not in known]


def _line(record: Record, events: list[str]) -> Block:
    happened = " and ".join(_EVENTS[event] for event in events)
    if "stopped" in events and record.trial:
        reason = record.trial.why_stopped
        happened += f": “{shorten(reason, 200)}”" if reason else ", with no reason given"
    return bullet(link(short_name(record), address(record)), f", “{shorten(record.title, 90)}”, {happened}.")
