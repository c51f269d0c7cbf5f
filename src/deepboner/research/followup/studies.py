"""Answers about what the studies show. Each adds nothing when the evidence is silent."""

from deepboner.research.evidence.findings import Candidate
from deepboner.research.followup import registry
from deepboner.research.followup.draft import Draft
from deepboner.research.followup.passages import quotable
from deepboner.research.prose import Span
from deepboner.research.report.citations import cite
from deepboner.research.report.wording import GRADE_MEANINGS, count, shorten, study

_MOST_LINES = 6


def overview(draft: Draft, candidates: list[Candidate]) -> None:
    shortlist = draft.shortlist
    for candidate in candidates:
        draft.grade(candidate)
        studies = shortlist.studies(candidate)
        for finding in studies[: 2 if len(candidates) == 1 else 1]:
            draft.finding(finding)
        if not studies:
            registry.first_trials(draft, candidate)
        rest = [shortlist.dissent(candidate), shortlist.trial_tally(candidate) if studies else []]
        spans = [span for part in rest if part for span in (*part, Span(text=". "))]
        if spans := spans + shortlist.cautions(candidate):
            draft.say(*spans)


def compare(draft: Draft, candidates: list[Candidate]) -> None:
    overview(draft, candidates)
    shared = set.intersection(*({finding.record for finding in c.findings} for c in candidates))
    if shared and len(candidates) > 1:
        draft.say("Some studies report on more than one of them", *draft.cited(*sorted(shared)[:3]), ".")
    elif len(candidates) > 1:
        draft.say(
            "No study found tests them against each other, so the grades do not show which works better."
        )


def rank(draft: Draft, candidates: list[Candidate]) -> None:
    shortlist = draft.shortlist
    for candidate in candidates:
        draft.grade(candidate)
        if studies := shortlist.studies(candidate):
            draft.finding(studies[0])
        if candidate not in shortlist.leading:
            reason = (
                "the studies go against it"
                if candidate.grade == "against"
                else "it is already approved for this"
            )
            draft.say(f"It is listed apart from the candidates because {reason}.")
        elif place := shortlist.leading.index(candidate):
            above = shortlist.leading[place - 1]
            reason = (
                "a higher grade"
                if above.grade != candidate.grade
                else "the same grade and at least as much evidence"
            )
            draft.say(f"It is number {place + 1}. {shortlist.title(above)} ({above.grade}) has {reason}.")
        else:
            draft.say(
                f"No other candidate has a higher grade. {candidate.grade.capitalize()} means: ",
                _meaning(candidate),
            )


def dose(draft: Draft, candidates: list[Candidate]) -> None:
    for candidate in candidates:
        dosed = [finding for finding in draft.shortlist.studies(candidate) if finding.dose]
        for finding in dosed[: 3 if len(candidates) == 1 else 1]:
            draft.say(draft.name(candidate), f": {finding.dose} ({study(finding)})")
            record = draft.shortlist.records[finding.record]
            stated = next(
                (text for _, text in quotable(record) if finding.dose and finding.dose in text), None
            )
            draft.quote(finding.record, stated or finding.dose or "")
    if draft.blocks:
        draft.say("These are the doses that were studied, and no recommendation.")


def designs(draft: Draft, candidates: list[Candidate]) -> None:
    candidates = candidates[:_MOST_LINES]
    for candidate in candidates:
        if studies := draft.shortlist.studies(candidate):
            years = sorted({year for f in studies if (year := draft.shortlist.records[f.record].year)})
            when = f" ({'–'.join(dict.fromkeys(map(str, (years[0], years[-1]))))})" if years else ""
            draft.say(
                draft.name(candidate),
                f" · {candidate.grade}. {count(len(studies), 'study', 'studies')}{when}:",
            )
        for finding in studies[: _MOST_LINES // len(candidates)]:
            versus = f"; compared with {finding.comparator}" if finding.comparator else ""
            draft.result(finding, then=versus)


def latest(draft: Draft, candidates: list[Candidate]) -> None:
    dated = [
        (year, candidate, finding)
        for candidate in candidates
        for finding in draft.shortlist.studies(candidate)
        if (year := draft.shortlist.records[finding.record].year)
    ]
    if dated:
        draft.say("The newest studies among those retrieved:")
    for year, candidate, finding in sorted(dated, key=lambda each: -each[0])[:4]:
        draft.result(finding, draft.name(candidate), f", {year} · ")


def failures(draft: Draft, candidates: list[Candidate]) -> None:
    ordered = sorted(candidates, key=lambda candidate: candidate.grade != "against")
    negative = [
        (c, finding)
        for c in ordered
        for finding in draft.shortlist.negative(c)[: 1 if len(ordered) > 1 else 3]
    ]
    for candidate, finding in negative[:3]:
        draft.finding(finding, draft.name(candidate), f" · {candidate.grade}. ")
    if len(negative) > 3:
        draft.say(f"The report lists {len(negative) - 3} more under what failed.")


def retractions(draft: Draft) -> None:
    records = draft.shortlist.records.values()
    flagged = [record for record in records if record.standing in ("retracted", "concern")]
    unchecked = sum(
        record.standing == "unchecked" and record.kind in ("paper", "preprint") for record in records
    )
    if flagged:
        draft.say("These are flagged. A retracted paper counts for nothing in the grades.")
    else:
        draft.say("No paper found was flagged as retracted or of concern when it was last checked.")
    for record in flagged[:_MOST_LINES]:
        draft.item(f"{shorten(record.title, 120)} (", cite(record), ")")
    if unchecked:
        draft.say(f"{count(unchecked, 'record')} came from a source that does not say, and went unchecked.")


def _meaning(candidate: Candidate) -> str:
    meaning = GRADE_MEANINGS[candidate.grade]
    return f"{meaning[0].lower()}{meaning[1:]}."
