"""A drug's standing with regulators, and whether its label covers a condition."""

import re
from functools import lru_cache

from deepboner.research.evidence.dictionary import endings
from deepboner.research.evidence.drugs import kind_of
from deepboner.research.evidence.findings import DrugFacts, DrugStatus
from deepboner.research.evidence.outcomes import measures
from deepboner.research.evidence.sentences import split
from deepboner.research.evidence.topics import names_condition, pattern_of
from deepboner.research.evidence.wording import cue, fold
from deepboner.research.plan import Concept


def drug_status(drug: str, facts: DrugFacts | None) -> DrugStatus:
    """`facts` is None for a drug that was not looked up."""
    if facts and facts.withdrawn:
        return "withdrawn"
    kind = kind_of(drug)
    # A vitamin with an approved injection is still bought as a supplement.
    if kind == "supplement":
        return "supplement"
    if facts and facts.approved:
        return "approved"
    # An older drug that the FDA does not list is more likely sold elsewhere than still in trials.
    is_recent = kind == "named" and facts is not None and drug.endswith(endings("recent_stems"))
    return "investigational" if kind is None or is_recent else "unknown"


def approved_for(condition: Concept, facts: DrugFacts) -> bool | None:
    """None when there is no label to tell."""
    if facts.label is None or not facts.label.indications.strip():
        return False if facts.approved is False else None
    return _is_indicated(facts.label.indications, tuple(condition.terms))


@lru_cache(maxsize=2048)
def _is_indicated(indications: str, terms: tuple[str, ...]) -> bool | None:
    condition = Concept(name=terms[0], synonyms=list(terms[1:]))
    doubtful = False
    for sentence in split(indications):
        for item in _uses(sentence):
            if not names_condition(item, condition):
                continue
            if not _is_only_setting(fold(item), condition):
                return True
            doubtful = True
    return None if doubtful else False


def _uses(sentence: str) -> list[str]:
    """The items of a sentence, up to any words that limit the use."""
    limit = cue("topics.limitation").search(fold(sentence))
    if limit and not re.search(r"indicated|limitation", fold(sentence[: limit.start() + 10])):
        return []
    return re.split(r"[•●▪;]|\( ?\d(?:\.\d+)? ?\)", sentence[: limit.start()] if limit else sentence)


def _is_only_setting(item: str, condition: Concept) -> bool:
    """As in "to reduce the risk of stroke in patients with diabetes"."""
    named = pattern_of(condition).search(item)
    if named is None:
        return False
    before = item[: named.start()]
    if measures(fold(" ".join(condition.terms[:3])), own=True).search(before[-90:]) and "risk" not in before:
        return False
    purposes = list(cue("topics.other_purpose").finditer(before))
    if not purposes:
        return False
    between = before[purposes[-1].end() :]
    return ("risk" not in purposes[-1][0] and len(between.split()) < 6) or " with " in between
