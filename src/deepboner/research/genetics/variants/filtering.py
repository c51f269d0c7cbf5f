"""One pass over a VCF, which keeps the variants that could cause a rare disease."""

import heapq
from collections import Counter
from collections.abc import Container
from typing import BinaryIO

from deepboner.research.genetics.errors import CaseError
from deepboner.research.genetics.variants.databases import Databases
from deepboner.research.genetics.variants.effects import Annotation, Effect
from deepboner.research.genetics.variants.genotypes import Call, read_call
from deepboner.research.genetics.variants.pedigree import Person, alias, family_in
from deepboner.research.genetics.variants.segregation import in_family
from deepboner.research.genetics.variants.variant import Shortlist, Variant
from deepboner.research.genetics.variants.vcf import Vcf, VcfRecord
from deepboner.research.genetics.variants.weighing import harm

MAX_KEPT = 5_000
MAX_FREQUENCY = 0.02
# Some true recessive alleles are commoner than that; ACMG takes 5% as proof that an allele is benign.
MAX_PATHOGENIC_FREQUENCY = 0.05
MIN_SITE_QUALITY = 20

# A VCF with more samples is a cohort, whose genotypes are not worth keeping for a PED file to come.
_LARGEST_FAMILY = 12
_NOT_ALLELES = frozenset({".", "*", "<NON_REF>", "<*>"})
_NO_FREQUENCIES = (
    "The VCF has no population frequencies (INFO/AF counts only its own samples), so common variants could "
    "not be removed and most of those shown will be harmless. Annotate it with gnomAD and send it again."
)


def filter_variants(file: BinaryIO, people: list[Person] | None, disease_genes: Container[str]) -> Shortlist:
    """Past `MAX_KEPT` the mildest variants go, and those outside `disease_genes` before any other."""
    vcf = Vcf(file)
    sieve = _Sieve(vcf, people)
    kept: list[tuple[bool, float, int, Variant, dict[int, Call]]] = []
    records = passed = 0
    for record in vcf:
        records += 1
        for allele in range(1, len(record.alts) + 1):
            for variant, calls in sieve.variants(record, allele):
                passed += 1
                keep = heapq.heappush if len(kept) < MAX_KEPT else heapq.heappushpop
                keep(kept, (variant.gene in disease_genes, harm(variant), -passed, variant, calls))
    notices = sieve.notices(records)
    if passed > MAX_KEPT:
        notices.append(
            f"{passed:,} variants passed the filters. Only the {MAX_KEPT:,} most harmful were kept, those in "
            "known disease genes first, so the cause may be missing."
        )
    kept.sort(key=lambda entry: -entry[2])
    awaits_pedigree = people is None and 0 < len(sieve.samples) <= _LARGEST_FAMILY
    return Shortlist(
        variants=[in_family(variant, calls, sieve.family) for *_, variant, calls in kept],
        samples=sieve.samples if awaits_pedigree else [],
        calls=[calls for *_, calls in kept] if awaits_pedigree else [],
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
        self.samples = [alias(sample) for sample in vcf.header.samples]
        self.family = family_in(self.samples, people)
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

    def variants(self, record: VcfRecord, allele: int) -> list[tuple[Variant, dict[int, Call]]]:
        """One for each gene that the allele harms. The cheap filters come first."""
        if record.alts[allele - 1] in _NOT_ALLELES:
            return []
        self._has_annotation = self._has_annotation or bool(record.value(self.annotation.key))
        carried = [call for n in self._subjects if (call := read_call(record, n, allele)) and call.copies]
        if self._subjects and not carried:
            return self._drop("not carried")
        if (self._subjects and not any(call.is_trusted for call in carried)) or not _is_good_site(record):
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
        variants = [self._variant(record, allele, effect) for effect in harmful]
        for variant in variants:
            variant.frequency, variant.clinvar = frequency, clinvar
        everyone = {*self._subjects, *self.family.relatives}
        calls = {n: call for n in everyone if (call := read_call(record, n, allele)) and call.is_trusted}
        return [(variant, calls) for variant in variants]

    def _drop(self, reason: str) -> list[tuple[Variant, dict[int, Call]]]:
        self.dropped[reason] += 1
        return []

    def _variant(self, record: VcfRecord, allele: int, effect: Effect) -> Variant:
        return Variant(
            chromosome=record.chromosome[:40],
            position=record.position,
            ref=record.ref[:200],
            alt=record.alts[allele - 1][:200],
            gene=effect.gene,
            consequence=effect.consequence,
            impact=effect.impact,
            change=self.annotation.change(effect),
        )


def _is_good_site(record: VcfRecord) -> bool:
    """QUAL is on each caller's own scale, so it decides only where no filter was applied."""
    if record.filter != ".":
        return record.filter.upper() == "PASS"
    try:
        return float(record.quality) >= MIN_SITE_QUALITY
    except ValueError:
        return True
