"""The ways in which one gene's variants could cause disease, and what speaks against each."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import combinations
from typing import Literal

from deepboner.research.genetics.phenotypes import Sex
from deepboner.research.genetics.variants import weighing
from deepboner.research.genetics.variants.variant import Variant
from deepboner.research.genetics.variants.weighing import harm

Mode = Literal[
    "de novo",
    "dominant",
    "homozygous",
    "compound heterozygous",
    "X-linked",
    "Y-linked",
    "mitochondrial",
    "single recessive allele",
    "not checked",
]

MAX_DOMINANT_FREQUENCY = 0.001
MAX_MITOCHONDRIAL_FREQUENCY = 0.002
_PAIRED = 12
# The stretch of X that has no counterpart on Y, in both assemblies.
_X_ONLY = {"GRCh37": range(2_699_521, 154_931_044), "GRCh38": range(2_781_480, 155_701_383)}


@dataclass
class Genotype:
    mode: Mode
    variants: list[Variant]
    support: float = 0.0
    remarks: list[str] = field(default_factory=list)
    conflicts: list[str] = field(default_factory=list)

    @property
    def weight(self) -> float:
        mean_harm = sum(map(harm, self.variants)) / len(self.variants)
        return mean_harm + self.support + (weighing.CONFLICT if self.conflicts else 0)


def best_genotype(
    variants: list[Variant], known: list[str], sex: Sex | None, assembly: str | None
) -> Genotype | None:
    """`known` is how the gene's diseases are inherited. None when the variants are too common."""
    variants = sorted(variants, key=harm, reverse=True)
    single = (_alone(variant, known, sex, assembly) for variant in variants)
    genotypes = [*_pairs(variants, known, sex), *filter(None, single)]
    for genotype in genotypes:
        genotype.conflicts += _segregation(genotype)
    return max(genotypes, key=lambda genotype: genotype.weight, default=None)


def _alone(variant: Variant, known: list[str], sex: Sex | None, assembly: str | None) -> Genotype | None:
    if variant.chromosome == "MT":
        return _mitochondrial(variant) if _is_rarer(variant, MAX_MITOCHONDRIAL_FREQUENCY) else None
    if variant.zygosity is None or variant.carriers:
        return Genotype("not checked", [variant])
    if variant.chromosome == "Y":
        return _hemizygous(variant, "Y-linked", "father")
    is_x = variant.chromosome == "X" and variant.position in _X_ONLY[assembly or "GRCh37"]
    if variant.zygosity == "heterozygous":
        return (
            _heterozygous(variant, known, sex, is_x) if _is_rarer(variant, MAX_DOMINANT_FREQUENCY) else None
        )
    if is_x and sex != "female":
        return _hemizygous(variant, "X-linked", "mother")
    return _homozygous(variant, known, is_x)


def _mitochondrial(variant: Variant) -> Genotype:
    if variant.mother is None:
        return Genotype("mitochondrial", [variant])
    remark = "inherited from the mother" if variant.mother.copies else "not found in the mother"
    return Genotype("mitochondrial", [variant], remarks=[remark])


def _hemizygous(variant: Variant, mode: Mode, source: str) -> Genotype | None:
    if not _is_rarer(variant, MAX_DOMINANT_FREQUENCY):
        return None
    genotype = Genotype(mode, [variant], weighing.BOTH_COPIES)
    parent = variant.mother if source == "mother" else variant.father
    if parent and parent.copies:
        genotype.remarks.append(f"inherited from the {source}")
    elif parent:
        genotype.support = weighing.DE_NOVO
        genotype.remarks.append(f"de novo: not found in the {source}")
    if variant.father and variant.father.copies and not variant.father.affected:
        genotype.conflicts.append("the father has it and is not marked as affected")
    if variant.mother and variant.mother.copies > 1 and not variant.mother.affected:
        genotype.conflicts.append("the mother is homozygous and is not marked as affected")
    return genotype


def _homozygous(variant: Variant, known: list[str], is_x: bool) -> Genotype:
    genotype = Genotype("X-linked" if is_x else "homozygous", [variant], weighing.BOTH_COPIES)
    for role, parent in (("mother", variant.mother), ("father", variant.father)):
        if parent and not parent.copies:
            genotype.conflicts.append(f"the {role} is no carrier: consider a deletion or uniparental disomy")
        elif parent and not parent.affected and (parent.copies > 1 or (is_x and role == "father")):
            genotype.conflicts.append(f"the {role} has no normal copy either and is not marked as affected")
    if variant.mother and variant.father and variant.mother.copies == variant.father.copies == 1:
        genotype.support += weighing.CONFIRMED_IN_TRANS
        genotype.remarks.append("both parents are carriers")
    if known == ["autosomal dominant"]:
        genotype.conflicts.append("the gene's known diseases are dominant")
    return genotype


def _heterozygous(variant: Variant, known: list[str], sex: Sex | None, is_x: bool) -> Genotype:
    genotype = Genotype("X-linked" if is_x else "dominant", [variant])
    if variant.mother and variant.father and not variant.mother.copies + variant.father.copies:
        genotype = Genotype("de novo", [variant], weighing.DE_NOVO, ["found in neither parent"])
    for role, parent in (("mother", variant.mother), ("father", variant.father)):
        if parent and parent.copies and parent.affected:
            genotype.remarks.append(f"inherited from the affected {role}")
        elif parent and parent.copies:
            genotype.conflicts.append(f"the {role} has it and is not marked as affected")
        elif parent and parent.affected:
            genotype.conflicts.append(f"the affected {role} does not have it")
    if known and all("recessive" in mode for mode in known):
        genotype.mode = "de novo" if genotype.mode == "de novo" else "single recessive allele"
        genotype.conflicts = ["the gene's known diseases are recessive, and this is one allele"]
    if is_x and sex == "male":
        genotype.conflicts.append("heterozygous on X in a male: consider mosaicism or a wrong call")
    return genotype


def _pairs(variants: list[Variant], known: list[str], sex: Sex | None) -> Iterator[Genotype]:
    single_copy = ("MT", "Y", "X") if sex == "male" else ("MT", "Y")
    alleles = [
        v
        for v in variants
        if v.zygosity == "heterozygous" and not v.carriers and v.chromosome not in single_copy
    ]
    for first, second in combinations(alleles[:_PAIRED], 2):
        genotype = Genotype("compound heterozygous", [first, second], weighing.BOTH_COPIES)
        origins = {_origin(first), _origin(second)}
        phases = [variant.phase.partition("|") for variant in (first, second)]
        is_phased = bool(first.phase) and phases[0][0] == phases[1][0]
        if origins == {"mother", "father"} or (is_phased and phases[0] != phases[1]):
            genotype.support += weighing.CONFIRMED_IN_TRANS
            genotype.remarks.append("in trans by phasing" if is_phased else "one from each parent")
        elif is_phased or origins in ({"mother"}, {"father"}):
            source = "are phased together" if is_phased else f"come from the {origins.pop()}"
            genotype.conflicts.append(f"both {source}, so they are probably on one copy of the gene")
        elif _parent_has_both(first, second):
            genotype.conflicts.append("a parent who is not marked as affected has both")
        else:
            genotype.remarks.append("phase unknown: they may be on one copy of the gene")
        if known and all("dominant" in mode for mode in known):
            genotype.conflicts.append("the gene's known diseases are dominant")
        yield genotype


def _origin(variant: Variant) -> str | None:
    """With one parent sequenced, what that parent lacks is taken to come from the other."""
    mother, father = (bool(p.copies) if p else None for p in (variant.mother, variant.father))
    if mother == father:
        return None
    return "mother" if mother or father is False else "father"


def _parent_has_both(first: Variant, second: Variant) -> bool:
    parents = ((first.mother, second.mother), (first.father, second.father))
    return any(a and b and a.copies and b.copies and not a.affected for a, b in parents)


def _segregation(genotype: Genotype) -> list[str]:
    conflicts = []
    if any(variant.affected_without for variant in genotype.variants):
        conflicts.append("an affected relative does not have it")
    if all(variant.unaffected_with for variant in genotype.variants):
        conflicts.append("an unaffected relative has the same genotype")
    return conflicts


def _is_rarer(variant: Variant, limit: float) -> bool:
    return variant.is_known_pathogenic or (variant.frequency or 0) <= limit
