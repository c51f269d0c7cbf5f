"""What kind of study a record reports, in whom, and of how many."""

import re
from dataclasses import dataclass
from functools import cache

from deepboner.research.evidence.findings import Caveat, Design, Species
from deepboner.research.evidence.records import Record, Trial
from deepboner.research.evidence.sentences import Sentence, sentences
from deepboner.research.evidence.wording import alternatives, cue, fold, word_file

_UNITS = (
    "one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen "
    "seventeen eighteen nineteen"
)
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_NUMBERS = {word: value for value, word in enumerate(_UNITS.split(), 1)} | {
    word: 10 * value for value, word in enumerate(_TENS.split(), 2)
}
_NUMBER_WORD = "|".join([*sorted(_NUMBERS, key=len, reverse=True), "hundred", "thousand"])
_NUMBER = rf"\d{{1,3}}(?:[, ]\d{{3}}){{1,2}}|\d{{1,7}}|(?:{_NUMBER_WORD})(?:(?:[ -]| and )(?:{_NUMBER_WORD})){{0,6}}"
_ARM = re.compile(r"\bn ?= ?(\d{1,3}(?:,\d{3})+|\d{1,7})")
_ALLOCATED = re.compile(r"randomi[sz]ed|randomly|assigned|allocated")
_NOT_ENROLLED = re.compile(r"screened|eligib|million|worldwide|annually|per year|each year|prevalence")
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
        _size(own, design) if species == "human" and design != "review" else None,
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
    if people and _counted().search(text):
        people += 2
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
    randomised = cue("study.randomised")
    if cue("study.review").search(text) or (
        cue("study.review_title").search(title) and not _counted().search(text)
    ):
        if cue("study.meta_analysis").search(text) or cue("study.pooling").search(text):
            return "meta_analysis" if re.search(r"95%|\bci\b", text) else "review"
        if not randomised.search(title) and not cue("study.observational").search(title):
            return "review"
    if randomised.search(text) and not cue("study.observational").search(title):
        return "randomised_trial"
    return _unrandomised_design(text)


def _unrandomised_design(text: str) -> Design:
    if cue("study.observational").search(text):
        return "observational"
    if cue("study.case_report").search(text):
        return "case_report"
    if not _counted().search(text) and not _ARM.search(text) and cue("study.many_studies").search(text):
        return "review"
    if cue("study.controlled").search(text):
        return "controlled_study"
    return "uncontrolled_study" if cue("study.uncontrolled").search(text) else "unknown"


@cache
def _counted() -> re.Pattern[str]:
    between = r"(?!(?:years?|months?|weeks?|days?|hours?|mg|of|in|to|per|percent|and|for|groups?|trials?|studies|cent\w+|diabet\w+)\b)"
    people = alternatives(word_file("study")["counted"])
    return re.compile(
        rf"(?<![\w.,<>=-])(?<!type )(?<!phase )(?<!stage )(?<!grade )(?<!aged )(?<!week )({_NUMBER}) "
        rf"(?:{between}[a-z][\w'/-]*,? ){{0,5}}?(?:{people})\b"
    )


def _size(own: list[str], design: Design) -> int | None:
    """The number allocated if a sentence gives it, else the largest number of people who were not just screened."""
    allocated, others = [], []
    for text in own:
        counts = [_value(match[1]) for match in _counted().finditer(text)]
        arms = [_value(arm) for arm in _ARM.findall(text)]
        if arms:
            # A total may stand beside its parts: "(n = 80) to drug (n = 40) or placebo (n = 40)".
            counts.append(max(arms) if 2 * max(arms) == sum(arms) and len(arms) > 2 else sum(arms))
        if not counts:
            continue
        if not _ALLOCATED.search(text):
            others += [] if _NOT_ENROLLED.search(text) else counts
        elif later := re.search(rf"\b({_NUMBER}) (?:\([\d.%]+\) )?(?:\w+ )?(?:were|underwent) random", text):
            allocated.append(max(_value(later[1]), sum(arms) if len(arms) == 2 else 0))
        else:
            allocated.append(max(counts))
    if design == "case_report":
        return next((count for count in others if count < 6), 1)
    return (
        max(allocated if allocated and design == "randomised_trial" else allocated + others, default=0)
        or None
    )


def _value(number: str) -> int:
    if number[0].isdigit():
        return int(re.sub(r"\D", "", number))
    total = current = 0
    for word in re.findall(r"[a-z]+", number):
        if word == "thousand":
            total, current = max(current, 1) * 1000, 0
        elif word == "hundred":
            current = max(current, 1) * 100
        else:
            current += _NUMBERS.get(word, 0)
    return total + current
