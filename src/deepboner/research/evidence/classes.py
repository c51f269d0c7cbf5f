"""Classes of drugs, as questions name them, and their members."""

import re
from functools import cache

from deepboner.research.evidence.drugs import kind_of
from deepboner.research.evidence.wording import fold, key_of, listed, word_file
from deepboner.research.plan import Concept

_DRUGS = r"[ -](?:drug|medication|medicine|med|agent|pill)s?"
# "Statin-induced myopathy" and "opioid use disorder" are conditions.
_CONDITION = (
    r"[ -](?:induced|associated|related|resistan|use disorder|addiction|dependence|withdrawal|receptor|"
    r"overdose)"
)


def find_class(text: str) -> tuple[Concept, int, int] | None:
    """The first class that the text names, with its start and end."""
    folded = fold(text)
    found = [(match, name) for name in word_file("classes") if (match := _pattern(name).search(folded))]
    if not found:
        return None
    match, name = min(found, key=lambda pair: (pair[0].start(), -pair[0].end()))
    synonyms = listed(word_file("classes")[name]["names"])[:3]
    return Concept(name=name, synonyms=synonyms), match.start(), match.end()


def members(drug_class: Concept) -> list[str]:
    """The best known first. Empty for a class that is not listed."""
    return list(_members(_listed_name(drug_class.name))[0])


def in_class(drug: str, drug_class: Concept) -> bool:
    name = _listed_name(drug_class.name)
    drugs, endings = _members(name)
    return (
        drug in drugs or drug.endswith(endings) or (name == "supplements" and kind_of(drug) == "supplement")
    )


@cache
def _listed_name(name: str) -> str:
    found = find_class(name)
    return found[0].name if found else name


@cache
def _members(name: str) -> tuple[tuple[str, ...], tuple[str, ...]]:
    entry = word_file("classes").get(name, {})
    drugs, endings = listed(entry.get("members", "")), listed(entry.get("endings", ""))
    for included in entry.get("includes", []):
        more_drugs, more_endings = _members(included)
        drugs += more_drugs
        endings += more_endings
    return tuple(dict.fromkeys(drugs)), tuple(endings)


@cache
def _pattern(name: str) -> re.Pattern[str]:
    entry = word_file("classes")[name]
    forms = [f"{_spelling(other)}(?:{_DRUGS}|s)?" for other in [name, *listed(entry["names"])]]
    forms += [_spelling(area) + _DRUGS for area in listed(entry.get("areas", ""))]
    return re.compile(rf"\b(?:{'|'.join(sorted(forms, key=len, reverse=True))})\b(?!{_CONDITION})")


def _spelling(name: str) -> str:
    return "[ -]".join(key_of(name).split())
