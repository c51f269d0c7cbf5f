"""Records that a colleague brings to a session, by identifier or in a file."""

import re
from asyncio import to_thread
from dataclasses import dataclass, field

from deepboner.research import gathering
from deepboner.research.changes.identifiers import as_written
from deepboner.research.evidence.records import Record
from deepboner.research.report.wording import count, source_name
from deepboner.research.sources.sources import Found, Sources
from deepboner.research.state import Change, State
from deepboner.research.steering import candidates


@dataclass
class Additions:
    state: State
    """Unchanged, with the same version, if nothing was added."""
    changes: list[Change] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)


async def add(
    state: State, sources: Sources, ids: list[str], files: dict[str, list[Record]], by: str
) -> Additions:
    added = Additions(state.working_copy())
    added.state.version += 1
    await _by_identifier(added, sources, ids, by)
    for name, records in files.items():
        await _from_file(added, sources, name, records, by)
    if not added.changes:
        return Additions(state, problems=added.problems)
    added.state.changes += added.changes
    if state.plan:
        await to_thread(gathering.read_new, added.state)
        graded = await to_thread(candidates, added.state)
        brought = {record for change in added.changes for record in change.brought}
        drugs = [c.drug for c in graded if brought & {*c.trials, *(f.record for f in c.findings)}]
        await gathering.complete(added.state, sources, [drug for drug in drugs if drug not in state.facts])
    return added


async def _by_identifier(added: Additions, sources: Sources, ids: list[str], by: str) -> None:
    state, wanted = added.state, []
    for record_id in ids:
        if record_id.startswith("nct:") and not re.fullmatch(r"nct:NCT\d{8}", record_id):
            added.problems.append(f"{as_written(record_id)} is no NCT number: those have eight digits.")
        elif _find(record_id, list(state.records.values())):
            added.problems.append(f"{as_written(record_id)} is already among this session's records.")
        else:
            wanted.append(record_id)
    found = await sources.fetch(wanted) if wanted else Found()
    gathering.take(state, Found(searches=found.searches))
    for record_id in wanted:
        if (record := _find(record_id, found.records)) is None:
            added.problems.append(_not_found(record_id, found))
        elif record.id not in state.records:
            gathering.take(state, Found(records=[record]))
            change = Change(kind="add", by=by, record=record.id, brought=[record.id], version=state.version)
            added.changes.append(change)


async def _from_file(added: Additions, sources: Sources, name: str, records: list[Record], by: str) -> None:
    state = added.state
    held = {record.doi.lower(): record.id for record in state.records.values() if record.doi}
    new = {r.id: r for r in records if r.id not in state.records and (r.full_text or r.doi not in held)}
    if not new:
        added.problems.append(f"Everything in {name} is already among this session's records.")
        return
    # A file knows nothing of later retractions, and a reference often lacks its abstract.
    found = await sources.fetch([key for record in new.values() if (key := public_id(record))])
    if failure := next((search for search in found.searches if search.failure), None):
        added.problems.append(
            f"{source_name(failure.source)} failed, so {name} was not fully checked for retractions."
        )
    completed = [_completed(record, _find(public_id(record), found.records)) for record in new.values()]
    gathering.take(state, Found(records=completed, searches=found.searches))
    label = name if len(new) == 1 else f"{name} ({count(len(new), 'record')})"
    added.changes.append(
        Change(kind="add", by=by, record=label, brought=list(new), attached=True, version=state.version)
    )


def public_id(record: Record) -> str:
    """The id under which a source can be asked for the record. Empty if there is none."""
    if record.id.startswith(("pmid:", "nct:", "ppr:")):
        return record.id
    return f"doi:{record.doi.lower()}" if record.doi else ""


def _completed(record: Record, published: Record | None) -> Record:
    if published is None:
        return record
    lacking = {name: value for name, value in published if not getattr(record, name)}
    standing = record.standing if published.standing == "unchecked" else published.standing
    same_study = [
        other for other in (*record.same_study, *published.same_study, published.id) if other != record.id
    ]
    return record.model_copy(update={**lacking, "standing": standing, "same_study": same_study})


def _find(record_id: str, records: list[Record]) -> Record | None:
    return next((r for r in records if record_id in (r.id, r.doi and f"doi:{r.doi.lower()}")), None)


def _not_found(record_id: str, found: Found) -> str:
    asked = [s for s in found.searches if (s.source == "clinicaltrials") == record_id.startswith("nct:")]
    name = as_written(record_id)
    if failed := next((search for search in asked if search.failure), None):
        reason = (failed.failure or "").rstrip(".")
        return f"I could not look up {name}: {source_name(failed.source)} failed ({reason}). Try again."
    if not asked:
        return f"No source that is turned on can look {name} up."
    return f"I found no record with {name}. Check it, or attach the paper."
