"""What a model's reading of a record may change. It can point at a sentence, but code must see it too."""

import re

from deepboner.research.evidence.claims import claimed_direction
from deepboner.research.evidence.conditions import condition_concept
from deepboner.research.evidence.findings import GRADES, Design, Direction, Finding, Species
from deepboner.research.evidence.grading import grade
from deepboner.research.evidence.mentions import drugs_in
from deepboner.research.evidence.records import Record
from deepboner.research.evidence.sentences import Sentence, sentences
from deepboner.research.evidence.verification import states
from deepboner.research.plan import Plan
from deepboner.research.state import State

Revision = tuple[Finding, Finding]
"""A finding as it was, and as the model would have it."""

_SIGNS: dict[Design | Species, str] = {
    "meta_analysis": r"meta-?analy",
    "randomised_trial": r"(?<!non-)\brandomi[sz]ed|randomly (?:assigned|allocated)",
    "controlled_study": r"control(?:led| group)",
    "uncontrolled_study": r"open-label|single-arm|uncontrolled",
    "observational": r"cohort|retrospective|case-control|cross-sectional|registry",
    "case_report": r"case (?:report|series)|year-old",
    "review": r"\breview",
    "laboratory": r"in vitro|\b(?:mice|rats|cell lines?)\b",
    "human": r"\b(?:patients|participants|volunteers|women|men|children|adults)\b",
    "animal": r"\b(?:mice|mouse|rats?|rabbits|dogs|monkeys|zebrafish)\b",
    "cells": r"in vitro|cell lines?|cultured",
}


def bears_out(record: Record, sentence: Sentence, finding: Finding, direction: Direction) -> bool:
    """Whether the sentence can carry the reading: it is a result, of this drug, and its wording agrees."""
    if direction in (finding.direction, "unclear"):
        return True
    if sentence.section in ("background", "methods"):
        return False
    end = sentence.start + len(sentence.text)
    mention = next(
        (m for m in drugs_in(record) if m.drug == finding.drug and sentence.start <= m.start < end), None
    )
    if mention is None:
        return False
    # The record may call the drug by an abbreviation of its own.
    text = record.text[sentence.start : mention.start] + finding.drug + record.text[mention.end : end]
    by_reader = claimed_direction(text, finding.drug, condition_concept(finding.condition))
    return by_reader == direction and states(text, finding.drug, direction)


def with_study(
    finding: Finding, record: Record, design: Design, species: Species, size: int | None
) -> Finding:
    """Fill in what the built-in reader left open, where the record's own words confirm it."""
    text, filled = f"{record.title} {record.abstract}".lower(), dict[str, object]()
    if finding.design == "unknown" != design and re.search(_SIGNS[design], text):
        filled["design"] = design
    if finding.species == "unknown" != species and re.search(_SIGNS[species], text):
        filled["species"] = species
    counted = rf"\bn ?= ?{size}\b|(?<![\d.,]){size} (?:\w+ ){{0,2}}{_SIGNS['human']}"
    if finding.size is None and size and re.search(counted, text):
        filled["size"] = size
    return finding.model_copy(update=filled)


def redirected(finding: Finding, direction: Direction, quote: str) -> Finding:
    changes: dict[str, object] = {"direction": direction, "quote": quote, "sure": False}
    if quote != finding.quote:
        changes |= {"outcome": None, "effect": None}
    return finding.model_copy(update=changes)


def without_unearned_grades(state: State, revisions: list[Revision]) -> tuple[list[Finding], int]:
    """Apply the revisions, and return the findings with the number refused.

    Two readings by one model can be wrong in the same way. So a grade rises only on a benefit that
    nothing in the record contests: never by overruling a null result, or by enlarging a study.
    """
    earned = [
        (old, redirected(old, "benefit", new.quote).model_copy(update={"read_by": "model"}))
        for old, new in revisions
        if (old.direction, new.direction) == ("unclear", "benefit")
        and _is_uncontested(state.records[old.record])
    ]
    allowed, wanted = _ranks(state, earned), _ranks(state, revisions)
    raised = {
        drug for (drug, condition), rank in wanted.items() if rank < allowed.get((drug, condition), rank + 1)
    }
    kept = [pair for pair in revisions if pair[0].drug not in raised] + [
        pair for pair in earned if pair[0].drug in raised
    ]
    return _applied(state.findings, kept), len(revisions) - len(kept)


def _is_uncontested(record: Record) -> bool:
    results = (each.text for each in sentences(record) if each.section not in ("background", "methods"))
    return not any(states(text, "", "no_effect") or states(text, "", "harm") for text in results)


def _ranks(state: State, revisions: list[Revision]) -> dict[tuple[str, str], int]:
    graded = grade(state.plan or Plan(), _applied(state.findings, revisions), state.records, state.facts, {})
    return {(candidate.drug, candidate.condition): GRADES.index(candidate.grade) for candidate in graded}


def _applied(findings: list[Finding], revisions: list[Revision]) -> list[Finding]:
    revised = {(old.record, old.drug, old.condition): new for old, new in revisions}
    return [revised.get((finding.record, finding.drug, finding.condition), finding) for finding in findings]
