"""Candidates against the strength of their studies and the way each points."""

from deepboner.research.evidence.findings import Candidate, Direction, Finding
from deepboner.research.report.document import Map, MapRow, Symbol
from deepboner.research.report.dossier import badge
from deepboner.research.report.shortlist import Shortlist

_COLUMNS = ["Meta-analyses", "Randomised trials", "Other, reviews", "Animals, cells", "Further trials"]
_SYMBOLS: dict[Direction, Symbol] = {
    "benefit": Symbol(meaning="benefit", shape="up", tone="good"),
    "no_effect": Symbol(meaning="no effect", shape="dot", tone="doubtful"),
    "harm": Symbol(meaning="harm", shape="down", tone="bad"),
    "unclear": Symbol(meaning="unclear", shape="ring", tone="neutral"),
}
_REGISTERED = Symbol(meaning="registered", shape="square", tone="neutral")


def evidence_map(shortlist: Shortlist, most: int) -> Map:
    """When not all fit, a quarter of the rows is kept for what failed, which ranks last."""
    candidates = shortlist.report.candidates
    failed = [candidate for candidate in candidates if candidate.grade == "against"]
    others = [candidate for candidate in candidates if candidate.grade != "against"]
    failed = failed[: max(most // 4, most - len(others))]
    shown = others[: most - len(failed)] + failed
    caption = [
        "Studies are counted by design, with the strongest on the left.",
        "* Already approved for the condition." if any(c.approved_for_condition for c in shown) else "",
        "† Indirect evidence." if any(candidate.indirect for candidate in shown) else "",
        f"{len(shown)} of {len(candidates)} candidates are shown." if len(shown) < len(candidates) else "",
    ]
    return Map(
        columns=_COLUMNS,
        symbols=[*_SYMBOLS.values(), _REGISTERED],
        rows=[_row(shortlist, candidate) for candidate in shown],
        caption=" ".join(filter(None, caption)),
    )


def _row(shortlist: Shortlist, candidate: Candidate) -> MapRow:
    counts = [[0] * (len(_SYMBOLS) + 1) for _ in _COLUMNS]
    for finding in shortlist.studies(candidate):
        counts[_column(finding)][list(_SYMBOLS).index(finding.direction)] += 1
    reported = {finding.record for finding in candidate.findings}
    reported |= {
        id for found in reported & shortlist.records.keys() for id in shortlist.records[found].same_study
    }
    counts[-1][-1] = sum(
        reported.isdisjoint([record.id, *trial.papers]) for record, trial in shortlist.trials(candidate)
    )
    marks = ("*" if candidate.approved_for_condition else "") + ("†" if candidate.indirect else "")
    return MapRow(name=shortlist.title(candidate) + marks, badge=badge(candidate.grade), counts=counts)


def _column(finding: Finding) -> int:
    if finding.species in ("animal", "cells") or finding.design == "laboratory":
        return 3
    return {"meta_analysis": 0, "randomised_trial": 1}.get(finding.design, 2)
