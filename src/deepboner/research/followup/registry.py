"""Answers about the candidates' registered trials. Each adds nothing when there is none."""

from collections.abc import Callable
from itertools import chain, zip_longest

from deepboner.research.evidence.findings import Candidate
from deepboner.research.evidence.records import Record, Trial
from deepboner.research.followup.draft import Draft
from deepboner.research.report import trials
from deepboner.research.report.citations import cite
from deepboner.research.report.wording import count, shorten

_MOST_LINES = 6
_UNDER_WAY = ("RECRUITING", "NOT_YET_RECRUITING", "ACTIVE_NOT_RECRUITING", "ENROLLING_BY_INVITATION")
_KINDS_OF_TRIAL: dict[str, tuple[str, Callable[[Trial], bool]]] = {
    "trials": ("", lambda _: True),
    "recruiting": (" recruiting", lambda trial: trial.recruiting),
    "stopped": (" stopped early", lambda trial: trial.stopped),
    "posted": (" with posted results", lambda trial: trial.has_results),
}


def registered(draft: Draft, candidates: list[Candidate], kind: str) -> None:
    if not (found := _trials(candidates, draft, kind)):
        return
    state = _KINDS_OF_TRIAL[kind][0]
    draft.say(f"The registry lists {count(len(found), 'trial')}{state}, among those retrieved:")
    _list_trials(draft, found[:_MOST_LINES])
    if len(found) > _MOST_LINES:
        draft.say("The report lists the rest.")


def first_trials(draft: Draft, candidate: Candidate) -> None:
    _list_trials(draft, _trials([candidate], draft, "trials")[:3])


def _trials(candidates: list[Candidate], draft: Draft, kind: str) -> list[tuple[Candidate, Record, Trial]]:
    """Each trial once. The drugs take turns, so that the first does not fill the list."""
    fits = _KINDS_OF_TRIAL[kind][1]
    by_drug = [[(c, *pair) for pair in draft.shortlist.trials(c) if fits(pair[1])] for c in candidates]
    found: dict[str, tuple[Candidate, Record, Trial]] = {}
    for each in filter(None, chain.from_iterable(zip_longest(*by_drug))):
        found.setdefault(each[1].id, each)
    return list(found.values())


def _list_trials(draft: Draft, found: list[tuple[Candidate, Record, Trial]]) -> None:
    today = draft.shortlist.report.date
    for candidate, record, trial in found:
        ends = (trial.completed or "")[:7]
        facts = [
            f"phase {trials.phase(trial)}" if trials.phase(trial) else "",
            f"n = {trial.enrollment:,}" if trial.enrollment else "",
            trials.status(trial, today),
            f"registered to end in {ends}" if ends and trial.status in _UNDER_WAY else "",
        ]
        details = ", ".join(filter(None, facts))
        draft.records.append(record.id)
        draft.item(draft.name(candidate), f": {shorten(record.title, 90)} (", cite(record), f"), {details}.")
