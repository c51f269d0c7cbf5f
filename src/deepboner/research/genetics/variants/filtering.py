"""One pass over a VCF, which keeps the variants that could cause a rare disease."""

import heapq
from collections import Counter
from collections.abc import Container
from typing import BinaryIO, Literal

from deepboner.research.genetics.errors import CaseError
from deepboner.research.genetics.variants.databases import Databases
from deepboner.research.genetics.variants.effects import Annotation, Effect
from deepboner.research.genetics.variants.genotypes import Call, read_call
from deepboner.research.genetics.variants.pedigree import Person, family_in
from deepboner.research.genetics.variants.variant import Parent, Shortlist, Variant
from deepboner.research.genetics.variants.vcf import Vcf, VcfRecord
from deepboner.research.genetics.variants.weighing import harm

MAX_KEPT = 5_000
MAX_FREQUENCY = 0.02
# Some true recessive alleles are commoner than that; ACMG takes 5% as proof that an allele is benign.
MAX_PATHOGENIC_FREQUENCY = 0.05
MIN_SITE_QUALITY = 20

_NOT_ALLELES = frozenset({".", "*", "<NON_REF>", "<*>"})
_NO_FREQUENCIES = (
    "The VCF has no population frequencies (INFO/AF counts only its own samples), so common variants could "
    "not be removed and most of those shown will be harmless. Annotate it with gnomAD and send it again."
)


def filter_variants(file: BinaryIO, people: list[Person] | None, disease_genes: Container[str]) -> Shortlist:
    """Past `MAX_KEPT` the mildest variants go, and those outside `disease_genes` before any other."""
    vcf = Vcf(file)
    sieve = _Sieve(vcf, people)
    kept: list[tuple[bool, float, int, Variant]] = []
    records = passed = 0
    for record in vcf:
        records += 1
        for allele in range(1, len(record.alts) + 1):
            for variant in sieve.variants(record, allele):
                passed += 1
                keep = heapq.heappush if len(kept) < MAX_KEPT else heapq.heappushpop
                keep(kept, (variant.gene in disease_genes, harm(variant), -passed, variant))
    notices = sieve.notices(records)
    if passed > MAX_KEPT:
        notices.append(
            f"{passed:,} variants passed the filters. Only the {MAX_KEPT:,} most harmful were kept, those in "
            "known disease genes first, so the cause may be missing."
        )
    return Shortlist(
        variants=[entry[-1] for entry in sorted(kept, key=lambda entry: -entry[2])],
        records=records,
        dropped=sieve.dropped,
        annotator=sieve.annotation.annotator,
        assembly=vcf.header.assembly,
        has_frequencies=sieve.has_frequency,
        sex=sieve.family.sex,
        notices=notices,
    )


class _Sieve:
    def __init__(self, vcf: Vcf, people: list[Person] | None) -> None:
        self.annotation = Annotation(vcf.header)
        self.family = family_in(vcf.header.samples, people)
        self.dropped: Counter[str] = Counter()
        self._databases = Databases(vcf.header, self.annotation)
        patient = self.family.patient
        self._subjects = range(len(vcf.header.samples)) if patient is None else [patient]
        self._has_annotation = self.has_frequency = False

    def notices(self, records: int) -> list[str]:
        if not records:
            raise CaseError("The VCF has a header but no variants.")
        if not self._has_annotation:
            raise CaseError(
                f"The VCF's header declares {self.annotation.key}, but no record has that annotation. "
                "Annotate it with VEP, SnpEff or bcftools csq, and send it again."
            )
        return [
            *([] if self.has_frequency else [_NO_FREQUENCIES]),
            *([] if self._databases.has_clinvar else ["The VCF has no ClinVar annotation."]),
            *self.family.notices,
        ]

    def variants(self, record: VcfRecord, allele: int) -> list[Variant]:
        """One for each gene that the allele harms. The cheap filters come first."""
        if record.alts[allele - 1] in _NOT_ALLELES:
            return []
        self._has_annotation = self._has_annotation or bool(record.value(self.annotation.key))
        calls = {n: call for n in self._subjects if (call := read_call(record, n, allele)) and call.copies}
        if self._subjects and not calls:
            return self._drop("not carried")
        calls = {sample: call for sample, call in calls.items() if call.is_trusted}
        if (self._subjects and not calls) or not _is_good_site(record):
            return self._drop("low quality")
        entries = self.annotation.entries(record, allele)
        frequency = self._databases.frequency(record, allele, entries)
        self.has_frequency = self.has_frequency or frequency is not None
        clinvar = self._databases.clinvar(record, allele, entries)
        is_pathogenic = clinvar in ("pathogenic", "likely pathogenic")
        if (frequency or 0) > (MAX_PATHOGENIC_FREQUENCY if is_pathogenic else MAX_FREQUENCY):
            return self._drop("common")
        if clinvar == "benign":
            return self._drop("benign in ClinVar")
        effects = self.annotation.effects(entries)
        harmful = [effect for effect in effects if effect.impact != "none"]
        if not harmful and is_pathogenic:
            harmful = [effect for effect in effects if "stream" not in effect.consequence] or effects
        if not harmful:
            return self._drop("no effect on a protein or splice site")
        variants = [self._variant(record, allele, effect, calls) for effect in harmful]
        for variant in variants:
            variant.frequency, variant.clinvar = frequency, clinvar
        return variants

    def _drop(self, reason: str) -> list[Variant]:
        self.dropped[reason] += 1
        return []

    def _variant(self, record: VcfRecord, allele: int, effect: Effect, calls: dict[int, Call]) -> Variant:
        family = self.family
        call = max(calls.values(), key=lambda call: call.copies, default=None)
        relatives = {family.mother, family.father, *family.affected, *family.unaffected}
        copies = {
            sample: other.copies
            for sample in relatives
            if sample is not None and (other := read_call(record, sample, allele)) and other.is_trusted
        }
        mother, father = (
            Parent(copies=copies.pop(parent), affected=parent in family.affected)
            if parent in copies
            else None
            for parent in (family.mother, family.father)
        )
        return Variant(
            chromosome=record.chromosome[:40],
            position=record.position,
            ref=record.ref[:200],
            alt=record.alts[allele - 1][:200],
            gene=effect.gene,
            consequence=effect.consequence,
            impact=effect.impact,
            change=self.annotation.change(effect),
            zygosity=_zygosity(call) if call else None,
            depth=call.depth if call else None,
            genotype_quality=call.quality if call else None,
            phase=call.phase if call else "",
            carriers=[sample + 1 for sample in calls] if family.patient is None else [],
            mother=mother,
            father=father,
            affected_without=sum(copies.get(sample) == 0 for sample in family.affected),
            unaffected_with=sum(copies.get(s, 0) >= call.copies for s in family.unaffected) if call else 0,
        )


def _zygosity(call: Call) -> Literal["heterozygous", "homozygous", "hemizygous"]:
    if call.ploidy == 1:
        return "hemizygous"
    return "homozygous" if call.copies == call.ploidy else "heterozygous"


def _is_good_site(record: VcfRecord) -> bool:
    """QUAL is on each caller's own scale, so it decides only where no filter was applied."""
    if record.filter != ".":
        return record.filter.upper() == "PASS"
    try:
        return float(record.quality) >= MIN_SITE_QUALITY
    except ValueError:
        return True
