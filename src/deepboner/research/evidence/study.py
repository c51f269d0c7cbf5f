"""What kind of study a record reports, in whom, and of how many."""

import re
from dataclasses import dataclass

from deepboner.research.evidence.findings import Caveat, Design, Species
from deepboner.research.evidence.records import Record, Trial
from deepboner.research.evidence.sentences import Sentence, sentences
from deepboner.research.evidence.sizes import gives_size, study_size
from deepboner.research.evidence.wording import cue, fold

_BY_TYPE: list[tuple[str, Design]] = [
    ("meta-analysis", "meta_analysis"),
    ("randomized controlled trial", "randomised_trial"),
    ("case reports", "case_report"),
    ("review", "review"),
    ("guideline", "review"),
    ("editorial", "review"),
    ("observational study", "observational"),
    ("controlled clinical trial", "controlled_study"),
]


@dataclass(frozen=True)
class Study:
    design: Design
    species: Species
    size: int | None = None
    """How many people took part."""
    caveats: tuple[Caveat, ...] = ()
    placebo: bool = False
    """One arm had a placebo or no treatment."""
    planned: bool = False
    """A protocol, which has no results."""


def describe_study(record: Record, parts: list[Sentence] | None = None) -> Study:
    """Read the publication types where there are any, and else the wording."""
    if record.trial:
        return _registered(record.trial)
    parts = [part for part in parts or sentences(record) if part.section != "full_text"] or sentences(record)[
        :40
    ]
    title = fold(record.title)
    own = [text for part in parts if _is_own(text := fold(part.text), part)]
    text = "\n".join(own)
    types = " ".join(record.publication_types).lower()
    species = _species(record, title, text)
    design = _design(types, title, text, species)
    if species == "unknown" and design not in ("unknown", "review"):
        species = "human"
    caveats: list[Caveat] = []
    if cue("study.pilot").search(text):
        caveats.append("pilot")
    if cue("study.subgroup").search(title):
        caveats.append("subgroup")
    return Study(
        design,
        species,
        study_size(own, design) if species == "human" and design != "review" else None,
        tuple(caveats),
        placebo=bool(cue("study.placebo").search(text)),
        planned="protocol" in types
        or bool(cue("study.planned").search(title) or cue("study.will").search(text)),
    )


def _registered(trial: Trial) -> Study:
    design: Design = "controlled_study" if trial.comparators else "uncontrolled_study"
    if trial.randomised or not trial.interventional:
        design = "randomised_trial" if trial.interventional else "observational"
    placebo = bool(cue("study.placebo").search(fold(" ".join(trial.interventions))))
    return Study(design, "human", trial.enrollment, placebo=placebo, planned=not trial.has_results)


def _is_own(text: str, part: Sentence) -> bool:
    return part.section in ("title", "methods") or not cue("study.other_studies").search(text)


def _species(record: Record, title: str, text: str) -> Species:
    if cue("study.animal").search(title) or ("Animals" in record.mesh and "Humans" not in record.mesh):
        return (
            "animal" if cue("study.animal").search(text) or not cue("study.cells").search(text) else "cells"
        )
    people = len(cue("study.people").findall(text))
    animals = len(cue("study.animal").findall(text))
    cells = len(cue("study.cells").findall(text)) + 3 * len(cue("study.cells").findall(title))
    if people and gives_size(text):
        people += 2
    if cue("study.randomised").search(text) and not animals:
        people += 5
    elif cue("study.cells").search(title):
        people = 0
    if animals + cells > people:
        return "animal" if animals else "cells"
    return "human" if people or "Humans" in record.mesh else "unknown"


def _design(types: str, title: str, text: str, species: Species) -> Design:
    typed = next((design for name, design in _BY_TYPE if name in types), None)
    worded = _worded_design(title, text)
    if species in ("animal", "cells"):
        return "review" if typed == "review" or (worded == "review" and not typed) else "laboratory"
    if typed == "review" and worded == "meta_analysis":
        return worded
    if typed is None and worded == "unknown" and "clinical trial" in types:
        return "uncontrolled_study"
    return typed or worded


def _worded_design(title: str, text: str) -> Design:
    if cue("study.meta_analysis").search(title):
        return "meta_analysis"
    if cue("study.case_report").search(title):
        return "case_report"
    if cue("study.own_trials").search(title):
        return "randomised_trial"
    randomised = cue("study.randomised")
    if cue("study.review").search(text) or (cue("study.review_title").search(title) and not gives_size(text)):
        if cue("study.meta_analysis").search(text) or cue("study.pooling").search(text):
            # A narrative review may cite a meta-analysis.
            is_own = re.search(r"95%|\bci\b|(?:this|(?:conducted|performed) a) (?:\w+ )?meta-", text)
            return "meta_analysis" if is_own else "review"
        if not randomised.search(title) and not cue("study.observational").search(title):
            return "review"
    if randomised.search(text) and not cue("study.observational").search(title):
        is_one = randomised.search(title) or gives_size(text)
        return "randomised_trial" if is_one or not cue("study.many_studies").search(text) else "review"
    return _unrandomised_design(text)


def _unrandomised_design(text: str) -> Design:
    if cue("study.observational").search(text):
        return "observational"
    if cue("study.case_report").search(text):
        return "case_report"
    if not gives_size(text) and cue("study.many_studies").search(text):
        return "review"
    if cue("study.controlled").search(text):
        return "controlled_study"
    return "uncontrolled_study" if cue("study.uncontrolled").search(text) else "unknown"
