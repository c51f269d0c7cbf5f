"""The words that every message and format uses for grades, studies, sources and limits."""

import textwrap
from collections.abc import Iterable

from deepboner.research.evidence.findings import Caveat, Design, Direction, Finding, Grade
from deepboner.research.prose import listing
from deepboner.research.state import StopReason, Usage

ADVICE = "Research support, not medical advice."
INVENTED = "Invented example: this condition, these drugs and these studies do not exist."
INVENTED_TAG = "[Invented]"

GRADE_MEANINGS: dict[Grade, str] = {
    "strong": "Consistent benefit in a meta-analysis of randomised trials, or in several sizeable ones",
    "moderate": "Benefit on the main outcome of a randomised trial of useful size",
    "mixed": "Comparable human studies disagree",
    "weak": "Benefit in people, but uncontrolled, observational, a pilot, a subgroup or within one arm",
    "preclinical": "Animals or cells only",
    "untested": "A mechanism, a registered trial or an inconclusive study, and no more",
    "against": "Adequate controlled studies show no effect on the condition, or a worse one",
}
DIRECTIONS: dict[Direction, str] = {
    "benefit": "benefit",
    "no_effect": "no effect",
    "harm": "harm",
    "unclear": "unclear result",
}
STOP_REASONS: dict[StopReason, str] = {
    "satisfied": "the evidence was judged sufficient",
    "round_limit": "the round limit was reached",
    "nothing_new": "the last round brought nothing new",
    "sources_unavailable": "no source could be reached",
    "budget": "the token budget was spent",
    "stopped": "someone asked it to stop",
}
_DESIGNS: dict[Design, str] = {
    "meta_analysis": "meta-analysis",
    "randomised_trial": "randomised trial",
    "controlled_study": "controlled study",
    "uncontrolled_study": "uncontrolled study",
    "observational": "observational study",
    "case_report": "case report",
    "review": "review",
    "laboratory": "laboratory study",
    "unknown": "study of unstated design",
}
_CAVEATS: dict[Caveat, str] = {
    "pilot": "pilot",
    "subgroup": "subgroup",
    "within_arm": "change within one arm",
    "low_certainty": "low certainty, by the authors' account",
    "prevention": "prevention, not treatment",
    "background": "named as a treatment, not studied here",
    "secondary_outcome": "secondary outcome",
    "combination": "in combination",
    "active_comparator": "active comparator",
}
_SOURCES = {
    "pubmed": "PubMed",
    "clinicaltrials": "ClinicalTrials.gov",
    "europepmc": "Europe PMC",
    "openfda": "openFDA",
    "opentargets": "Open Targets",
    "web": "web search",
    "library": "lab library",
    "demo": "demo library",
}


def source_name(source: str) -> str:
    return _SOURCES.get(source, source)


def study(finding: Finding) -> str:
    """Design, size and caveats: "randomised trial, n = 120, pilot"."""
    if "background" in finding.caveats:
        return _CAVEATS["background"]
    design = {"animal": "animal study", "cells": "cell study"}.get(finding.species, _DESIGNS[finding.design])
    size = [f"n\u00a0=\u00a0{finding.size:,}"] if finding.size else []
    return ", ".join([design, *size, *(_CAVEATS[caveat] for caveat in finding.caveats)])


def spending(usage: Usage) -> str:
    """Tokens and cost, or nothing when no model was used."""
    if not usage.tokens:
        return ""
    if usage.cost is None:
        return count(usage.tokens, "token")
    cost = "under $0.01" if 0 < usage.cost < 0.01 else f"${usage.cost:.2f}"
    return f"{count(usage.tokens, 'token')}, {cost}"


def count(number: int, noun: str, plural: str | None = None) -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def first_few(names: Iterable[str], most: int) -> str:
    """Such as "a, b and 3 more"."""
    every = list(names)
    return listing(every if len(every) <= most else [*every[:most], f"{len(every) - most} more"])


def capital(text: str) -> str:
    """Raise the first letter, unless its case carries meaning, as in "mTOR" or "β-alanine"."""
    is_plain = text[:1].isascii() and text.partition(" ")[0].islower()
    return text[:1].upper() + text[1:] if is_plain else text


def sentence(text: str) -> str:
    return text if text.endswith((".", "?", "!", "…")) else f"{text}."


def shorten(text: str, most: int) -> str:
    if len(text) <= most:
        return text
    short = textwrap.shorten(text[: most * 2], most, placeholder="…")
    return short if short != "…" else f"{text[: most - 1]}…"
