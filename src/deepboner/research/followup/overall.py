"""Answers about the report as a whole."""

from deepboner.research.evidence.findings import Candidate
from deepboner.research.followup.draft import Draft
from deepboner.research.prose import bold
from deepboner.research.report.wording import GRADE_MEANINGS, first_few

_SHOWN_IN_THE_SUMMARY = 5
_MOST_LINES = 8


def grades(draft: Draft, _candidates: list[Candidate]) -> None:
    draft.say("A grade describes the records that were retrieved, and is not a GRADE assessment. Best first:")
    for grade, meaning in GRADE_MEANINGS.items():
        draft.item(bold(grade), f": {meaning}.")


def best(draft: Draft, candidates: list[Candidate]) -> None:
    for statement in draft.shortlist.report.summary:
        draft.say(*draft.shortlist.statement(statement))
    _lines(draft, candidates[:3])


def others(draft: Draft, candidates: list[Candidate]) -> None:
    rest = [c for c in candidates if c not in draft.shortlist.leading[:_SHOWN_IN_THE_SUMMARY]]
    if not rest:
        draft.say("The summary lists every candidate that was found.")
    _lines(draft, rest[:_MOST_LINES])
    if more := [draft.shortlist.name(candidate) for candidate in rest[_MOST_LINES:]]:
        draft.say(f"The report also has {first_few(more, 10)}.")


def _lines(draft: Draft, candidates: list[Candidate]) -> None:
    for candidate in candidates:
        draft.item(
            draft.name(candidate), f" · {candidate.grade}. ", *draft.shortlist.best_study(candidate), "."
        )
