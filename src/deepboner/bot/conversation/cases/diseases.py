"""A catalogue's name for a disease, as papers would write it.

Read as a question, "Developmental and epileptic encephalopathy 2" would be any encephalopathy. So the plan
is made here, from the whole name and the gene.
"""

import re

from deepboner.research.evidence.conditions import condition_concept
from deepboner.research.genetics.matches import DiseaseMatch, GeneMatch
from deepboner.research.plan import Concept, Plan

_INHERITANCE = re.compile(
    r"\b(?:autosomal (?:dominant|recessive)|[xy]-linked|susceptibility to)\b,? ?", re.IGNORECASE
)
_SUBTYPE = re.compile(
    r",? (?:(?i:type) (?:\d{1,3}\w{0,3}|[IVX]{1,5}\w{0,2}|[A-Z]\d?)|\d{1,3}[A-Za-z]{0,2}\d?)(?=,|$| with)"
)
_FOLLOWS = re.compile(r"(?:with|without|and|or|due to)\b|.*\btype$", re.IGNORECASE)
_HEAD = re.compile(r" (?:with|without|due to|of)\b.*")


def disease_of(match: GeneMatch) -> DiseaseMatch:
    """The gene's own disease if it fits as well as a shared one, or else the best, narrowed to the gene."""
    best = match.diseases[0]
    own = (
        disease
        for disease in match.diseases
        if best.genes != [match.gene] == disease.genes
        and (len(disease.hpo_ids) >= len(best.hpo_ids) or match.gene in disease.name)
    )
    return next(own, best.model_copy(update={"genes": [match.gene]}))


def plan_for(disease: DiseaseMatch) -> Plan:
    """A subtype is researched under its own names, and its family counts as a similar condition."""
    name = disease.name
    if (aside := re.search(r"\((.+)\)$", name)) and (listed := condition_concept(aside[1])):
        return Plan(condition=listed)
    family = _uninverted(_INHERITANCE.sub("", _SUBTYPE.sub("", name)))
    is_subtype = bool(_SUBTYPE.search(name))
    # Papers on a named syndrome seldom tell its numbers apart.
    if is_subtype and family.lower().endswith(" syndrome"):
        return Plan(condition=_concept(family))
    if not is_subtype and (listed := condition_concept(name) or condition_concept(_uninverted(name))):
        return Plan(condition=listed)
    spellings = [_uninverted(name), name.replace(",", "")]
    if len(disease.genes) == 1:
        spellings += _by_gene(disease.genes[0], family)
    synonyms = [spelling for spelling in dict.fromkeys(spellings) if spelling != name]
    return Plan(condition=Concept(name=name, synonyms=synonyms), similar=[_concept(family)] * is_subtype)


def _by_gene(gene: str, family: str) -> list[str]:
    """Not "KRAS mutation" and the like, which would bring in the gene's cancers."""
    kind = _HEAD.sub("", re.sub(rf"^{re.escape(gene)}[ -](?:related |associated )?", "", family)).lower()
    nouns = dict.fromkeys([kind, kind.rpartition(" ")[2], "disorder"])
    names = [f"{gene}{joint}{noun}" for noun in nouns for joint in ("-related ", "-associated ", " ")]
    return [*names, f"{gene} deficiency disorder"]


def _uninverted(name: str) -> str:
    """ "Anemia, hemolytic" is hemolytic anemia, but a list of findings keeps its order."""
    head, *rest = [part.strip() for part in name.split(",") if part.strip()]
    if any(part.startswith("and ") for part in rest):
        return name.strip(" ,")
    after = [part for part in rest if _FOLLOWS.match(part) or _SUBTYPE.fullmatch(f" {part}")]
    before = [part for part in rest if part not in after]
    head = head[0].lower() + head[1:] if before and head[1:].islower() else head
    return " ".join([*reversed(before), head, *after])


def _concept(name: str) -> Concept:
    return condition_concept(name) or Concept(name=name)
