"""Put changes into force or undo them. Each act makes one new version of the report."""

from deepboner.research.changes.identifiers import as_written
from deepboner.research.changes.subjects import UnclearChange
from deepboner.research.prose import Span
from deepboner.research.report.citations import cite
from deepboner.research.report.wording import DIRECTIONS
from deepboner.research.state import Change, State
from deepboner.research.steering import candidates, in_force

_WORDS = {
    "exclude_record": "excluded {record}",
    "exclude_drug": "excluded {drug}",
    "correct": "corrected {record} to “{direction}” for {drug}",
    "add": "added {record}",
    "only_randomised": "limited the evidence to randomised trials",
    "only_human": "limited the evidence to studies in people",
    "since": "limited the evidence to {year} and later",
}


def apply(state: State, changes: list[Change]) -> State:
    """A new year or correction replaces the one before it. Raises `UnclearChange` if nothing is new."""
    standing = {_what(change): change for change in in_force(state)}
    new = [change for change in changes if _what(change) not in standing]
    if not new:
        earlier = standing[_what(changes[0])]
        raise UnclearChange(
            f"{earlier.by} already {''.join(span.text for span in describe(earlier, state))}."
        )
    if drugs := {change.drug for change in new if change.kind == "exclude_drug"}:
        known = {c.drug for c in candidates(state)} | {finding.drug for finding in state.findings}
        if absent := sorted(drug for drug in drugs - known if drug):
            raise UnclearChange(f"This session has no evidence on {absent[0]} to exclude.")
    slots = {_what(change)[:3] for change in new}
    state = _with_undone(state, [old for what, old in standing.items() if what[:3] in slots], new[0].by)
    state.changes += [change.model_copy(update={"version": state.version}) for change in new]
    return state


def undo(state: State, changes: list[Change], by: str) -> State:
    state = _with_undone(state, changes, by)
    gone = {record for change in changes for record in change.brought}
    state.records = {
        record_id: record for record_id, record in state.records.items() if record_id not in gone
    }
    state.unread = [record for record in state.unread if record not in gone]
    state.findings = [finding for finding in state.findings if finding.record not in gone]
    state.safety = {drug: [p for p in some if p.record not in gone] for drug, some in state.safety.items()}
    return state


def describe(change: Change, state: State) -> list[Span]:
    """What follows the name of whoever asked: "excluded Lee 2020"."""
    words = _WORDS[change.kind].format(
        record="\0", drug=change.drug, direction=DIRECTIONS[change.direction or "unclear"], year=change.year
    )
    before, names_a_record, after = words.partition("\0")
    if not names_a_record:
        return [Span(text=words)]
    name = change.record or ""
    record = state.records.get(name)
    subject = cite(record) if record else Span(text=name if change.attached else as_written(name))
    return [Span(text=before), subject, Span(text=after)]


def _with_undone(state: State, changes: list[Change], by: str) -> State:
    state = state.working_copy()
    state.changes = [c.model_copy(update={"undone_by": by}) if c in changes else c for c in state.changes]
    state.version += 1
    return state


def _what(change: Change) -> tuple[object, ...]:
    return change.kind, change.record, change.drug, change.direction, change.year
