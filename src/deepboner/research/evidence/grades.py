"""The grade that a drug's findings earn, and the weight that orders drugs of one grade."""

import math
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

from deepboner.research.evidence.findings import Design, Finding, Grade

USEFUL_SIZE = 50
"""A randomised trial of fewer people is a small one, whose benefit is weak evidence."""
SIZEABLE = 100
"""A trial of fewer people cannot refute a drug, and does not count towards `strong`."""
OUTWEIGHS = 4
"""Studies are comparable until one side has this many times the participants of the other."""

Pooling = Literal["trials of the drug", "trials of many drugs", "other studies"]

_WEIGHTS: dict[Design, float] = {
    "meta_analysis": 12,
    "randomised_trial": 8,
    "controlled_study": 3,
    "observational": 2,
    "uncontrolled_study": 2,
    "review": 1,
    "case_report": 0.5,
    "unknown": 0.5,
    "laboratory": 0.3,
}
_ANECDOTES = ("review", "case_report", "unknown", "laboratory")
_MOST_FROM_ANECDOTES = 6
_MENTION_WEIGHT = 0.4
_UNSIZED_META_ANALYSIS = 500
_NAMES: dict[Design, tuple[str, str]] = {
    "meta_analysis": ("meta-analysis", "meta-analyses"),
    "randomised_trial": ("randomised trial", "randomised trials"),
    "controlled_study": ("non-randomised controlled study", "non-randomised controlled studies"),
    "observational": ("observational study", "observational studies"),
    "uncontrolled_study": ("uncontrolled study", "uncontrolled studies"),
    "review": ("review", "reviews"),
    "case_report": ("case report", "case reports"),
    "unknown": ("paper of unclear design", "papers of unclear design"),
    "laboratory": ("laboratory study", "laboratory studies"),
}
_LIMITS = {
    "pilot": "a pilot",
    "subgroup": "a subgroup",
    "within_arm": "a change within one arm",
    "secondary_outcome": "a secondary outcome",
    "low_certainty": "of low certainty",
    "combination": "given in a combination",
}


@dataclass(frozen=True)
class Assessment:
    grade: Grade
    reason: str
    basis: list[Finding]
    """The findings that the grade stands on."""


def assess(findings: list[Finding], trials: int, pooling: Mapping[str, Pooling]) -> Assessment:
    """Grade findings from separate studies. `pooling` describes each meta-analysis, by its record."""
    human = [finding for finding in findings if not _is_preclinical(finding)]
    helped = [finding for finding in human if finding.direction == "benefit"]
    failed = [finding for finding in human if _is_negative(finding)]
    # Failing to prevent a condition does not contradict treating it.
    if any("prevention" not in finding.caveats and _is_firm(finding) for finding in helped):
        failed = [finding for finding in failed if "prevention" not in finding.caveats]
    firm = [
        finding
        for finding in helped + failed
        if _is_firm(finding) and pooling.get(finding.record) != "other studies"
    ]
    pro, con = [f for f in firm if f.direction == "benefit"], [f for f in firm if f.direction != "benefit"]
    if pro:
        return _with_trials(pro, con, pooling)
    if any(_refutes(finding) for finding in con):
        lesser = [finding for finding in helped if _is_lesser_trial(finding)]
        return _mixed(lesser, con) if OUTWEIGHS * _people(lesser) > _people(con) else _against(con, helped)
    if helped:
        return _without_trials(helped, failed)
    laboratory = [
        finding for finding in findings if _is_preclinical(finding) and finding.direction == "benefit"
    ]
    if laboratory and not failed:
        return Assessment(
            "preclinical", f"Benefit only in animals or cells ({_count(laboratory)}).", laboratory
        )
    return Assessment("untested", _why_untested(findings, failed, trials), findings)


def weight(findings: list[Finding]) -> float:
    """Anecdotes level off, so that no number of them outweighs one large trial."""
    anecdotes = sum(finding_weight(finding) for finding in findings if finding.design in _ANECDOTES)
    studies = sum(finding_weight(finding) for finding in findings if finding.design not in _ANECDOTES)
    return studies + _MOST_FROM_ANECDOTES * anecdotes / (_MOST_FROM_ANECDOTES + anecdotes)


def finding_weight(finding: Finding) -> float:
    if "background" in finding.caveats:
        return _MENTION_WEIGHT
    design = "laboratory" if _is_preclinical(finding) else finding.design
    size = math.log10(min(max(_people([finding]), 10), 10_000)) / 2
    return (
        _WEIGHTS[design]
        * size
        * 0.7 ** len(finding.caveats)
        * (0.25 if finding.direction == "unclear" else 1)
    )


def _is_preclinical(finding: Finding) -> bool:
    return finding.species in ("animal", "cells") or finding.design == "laboratory"


def _is_negative(finding: Finding) -> bool:
    return finding.direction in ("no_effect", "harm") and "active_comparator" not in finding.caveats


def _is_partial(finding: Finding) -> bool:
    return bool({"subgroup", "within_arm", "secondary_outcome", "low_certainty"} & set(finding.caveats))


def _is_firm(finding: Finding) -> bool:
    """A result on the main outcome of a randomised trial of useful size, or of several pooled."""
    if _is_partial(finding) or "combination" in finding.caveats:
        return False
    if finding.design == "meta_analysis":
        return _people([finding]) >= USEFUL_SIZE
    # A pilot is not sized to test an effect, unless it is as large as a trial that is.
    least = 3 * SIZEABLE if "pilot" in finding.caveats else USEFUL_SIZE
    return finding.design == "randomised_trial" and _people([finding]) >= least


def _is_lesser_trial(finding: Finding) -> bool:
    """Too small or too loosely controlled to show that a drug works, but enough to doubt that it fails."""
    if finding.design != "randomised_trial":
        return False
    allowed = {"within_arm"} if "active_comparator" in finding.caveats else set()
    return (
        not {"subgroup", "within_arm", "secondary_outcome", "low_certainty"} & set(finding.caveats) - allowed
    )


def _refutes(finding: Finding) -> bool:
    return finding.direction == "harm" or _people([finding]) >= SIZEABLE


def _people(findings: list[Finding]) -> int:
    return sum(f.size or (_UNSIZED_META_ANALYSIS if f.design == "meta_analysis" else 20) for f in findings)


def _with_trials(pro: list[Finding], con: list[Finding], pooling: Mapping[str, Pooling]) -> Assessment:
    if _people(con) >= OUTWEIGHS * _people(pro):
        return _against(con, pro)
    if OUTWEIGHS * _people(con) > _people(pro):
        return _mixed(pro, con)
    sizeable = [f for f in pro if _people([f]) >= SIZEABLE and "prevention" not in f.caveats]
    pooled = any(pooling.get(finding.record) == "trials of the drug" for finding in sizeable)
    # Matching another drug shows an effect only if that one has an effect.
    proven = any("active_comparator" not in finding.caveats or finding.sure for finding in sizeable)
    several = len(sizeable) >= 3 or (len(sizeable) == 2 and _people(sizeable) >= 4 * SIZEABLE)
    consistent = len(con) * OUTWEIGHS <= len(pro) or not any(map(_refutes, con))
    reason = f"Benefit in {_count(pro)}" + (f", outweighing {_count(con)} without benefit." if con else ".")
    return Assessment("strong" if (pooled or several) and proven and consistent else "moderate", reason, pro)


def _without_trials(helped: list[Finding], failed: list[Finding]) -> Assessment:
    whole = [finding for finding in helped if not _is_partial(finding)]
    for design in ("randomised_trial", "controlled_study", "observational"):
        pro, con = ([finding for finding in side if finding.design == design] for side in (whole, failed))
        if pro and con and max(_people(pro), _people(con)) < OUTWEIGHS * min(_people(pro), _people(con)):
            return _mixed(pro, con)
        if pro:
            break
    best = max(helped, key=finding_weight)
    limits = [_LIMITS[caveat] for caveat in best.caveats if caveat in _LIMITS]
    if best.design == "randomised_trial" and not limits:
        limits = ["small" if best.size else "of unstated size"]
    reason = f"Benefit in {_count(helped)}" + (
        f"; the best evidence is limited ({', '.join(limits)})" if limits else ""
    )
    if all(finding.design == "review" for finding in helped):
        reason = f"Benefit is stated in {_count(helped)}, but no study that shows it was retrieved"
    return Assessment("weak", reason + (f"; no benefit in {_count(failed)}." if failed else "."), helped)


def _mixed(pro: list[Finding], con: list[Finding]) -> Assessment:
    return Assessment("mixed", f"Benefit in {_count(pro)}, but {_failure(con)} in {_count(con)}.", pro)


def _against(con: list[Finding], helped: list[Finding]) -> Assessment:
    reason = f"{_failure(con).capitalize()} in {_count(con)}"
    return Assessment(
        "against", reason + (f", outweighing benefit in {_count(helped)}." if helped else "."), con
    )


def _failure(con: list[Finding]) -> str:
    directions = {finding.direction for finding in con}
    return (
        "no effect or a worse outcome"
        if len(directions) > 1
        else "a worse outcome"
        if "harm" in directions
        else "no effect"
    )


def _why_untested(findings: list[Finding], failed: list[Finding], trials: int) -> str:
    if failed:
        return f"{_failure(failed).capitalize()} in {_count(failed)}, which is too little to settle it."
    if studies := [finding for finding in findings if "background" not in finding.caveats]:
        rivalled = all("active_comparator" in finding.caveats for finding in studies)
        why = "only against other treatments" if rivalled else "with no clear result"
        return f"Studied in {_count(studies)}, {why}."
    if trials:
        return f"{trials} registered {'trial' if trials == 1 else 'trials'}, and no result was retrieved."
    if findings:
        papers = "1 paper" if len(findings) == 1 else f"{len(findings)} papers"
        return f"Named as a treatment in {papers}, but no study of it was retrieved."
    return "No study of it for this condition was retrieved."


def _count(findings: list[Finding]) -> str:
    counts = Counter("laboratory" if _is_preclinical(finding) else finding.design for finding in findings)
    parts = [f"{counts[design]} {_NAMES[design][counts[design] > 1]}" for design in _NAMES if counts[design]]
    text = " and ".join([", ".join(parts[:-1]), parts[-1]]) if len(parts) > 1 else parts[0]
    size = findings[0].size if len(findings) == 1 else None
    return f"{text} of {size:,} people" if size and size > 1 else text
