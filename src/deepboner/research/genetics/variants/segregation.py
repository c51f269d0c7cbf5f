"""Who in the family carries a variant."""

from collections import Counter
from typing import Literal

from deepboner.research.genetics.errors import CaseError
from deepboner.research.genetics.variants.genotypes import Call
from deepboner.research.genetics.variants.pedigree import Family, Person, family_in
from deepboner.research.genetics.variants.variant import Parent, Shortlist, Variant


def in_family(variant: Variant, calls: dict[int, Call], family: Family) -> Variant:
    """`calls` are those to be trusted, by sample column. Where there is a patient, they carry the variant."""
    carriers = [sample for sample, call in calls.items() if call.copies and family.patient in (None, sample)]
    if not carriers:
        return variant
    call = max((calls[sample] for sample in carriers), key=lambda call: call.copies)
    copies = {sample: calls[sample].copies for sample in family.relatives if sample in calls}
    mother, father = (
        Parent(copies=copies.pop(parent), affected=parent in family.affected) if parent in copies else None
        for parent in (family.mother, family.father)
    )
    return variant.model_copy(
        update={
            "zygosity": _zygosity(call),
            "depth": call.depth,
            "genotype_quality": call.quality,
            "phase": call.phase,
            "carriers": sorted(sample + 1 for sample in carriers) if family.patient is None else [],
            "mother": mother,
            "father": father,
            "affected_without": sum(copies.get(sample) == 0 for sample in family.affected),
            "unaffected_with": sum(copies.get(sample, 0) >= call.copies for sample in family.unaffected),
        }
    )


def with_pedigree(shortlist: Shortlist, people: list[Person]) -> Shortlist:
    """For a PED file that comes after its VCF has been deleted."""
    if not shortlist.samples:
        raise CaseError(
            "I no longer have the VCF's other genotypes. Send the VCF and this PED file together."
        )
    family, before = family_in(shortlist.samples, people), family_in(shortlist.samples, None)
    variants, lost = [], set()
    for variant, calls in zip(shortlist.variants, shortlist.calls, strict=True):
        if family.patient in calls and calls[family.patient].copies:
            variants.append(in_family(variant, calls, family))
        else:
            lost.add(variant.site)
    return shortlist.model_copy(
        update={
            "variants": variants,
            "dropped": dict(Counter(shortlist.dropped) + Counter({"not carried": len(lost)})),
            "sex": family.sex,
            "notices": [n for n in shortlist.notices if n not in before.notices] + family.notices,
            "samples": [],
            "calls": [],
        }
    )


def _zygosity(call: Call) -> Literal["heterozygous", "homozygous", "hemizygous"]:
    if call.ploidy == 1:
        return "hemizygous"
    return "homozygous" if call.copies == call.ploidy else "heterozygous"
