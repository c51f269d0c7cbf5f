"""What is kept of a VCF: enough to rank again after the file is gone, and no sample's name."""

from typing import Literal

from pydantic import BaseModel

from deepboner.research.genetics.phenotypes import Sex
from deepboner.research.genetics.variants.genotypes import Call

Impact = Literal["high", "moderate", "low", "none"]
ClinVar = Literal["pathogenic", "likely pathogenic", "conflicting", "uncertain", "benign"]


class Parent(BaseModel):
    copies: int
    affected: bool = False


class Variant(BaseModel):
    chromosome: str
    position: int
    ref: str
    alt: str
    gene: str
    consequence: str
    impact: Impact
    change: str = ""
    """As the annotator wrote it, such as "c.502C>T p.Arg168Ter"."""
    frequency: float | None = None
    """The highest in any population. None when the file gives none, which is not the same as rare."""
    clinvar: ClinVar | None = None
    zygosity: Literal["heterozygous", "homozygous", "hemizygous"] | None = None
    depth: int | None = None
    genotype_quality: int | None = None
    phase: str = ""
    """The phase set and the haplotype within it, such as "1001|0"."""
    carriers: list[int] = []
    """Sample columns, from 1. Set only when there are several and no PED says which is the patient."""
    mother: Parent | None = None
    father: Parent | None = None
    """None for a parent who was not sequenced, or whose call here is not to be trusted."""
    affected_without: int = 0
    unaffected_with: int = 0
    """Relatives other than the parents: the affected who lack it, and the healthy who share the genotype."""

    @property
    def site(self) -> tuple[str, int, str, str]:
        """The same for one allele in two overlapping genes."""
        return self.chromosome, self.position, self.ref, self.alt

    @property
    def locus(self) -> str:
        ref, alt = (f"{bases[:12]}…" if len(bases) > 15 else bases for bases in (self.ref, self.alt))
        return f"{self.chromosome}:{self.position} {ref}>{alt}"

    @property
    def is_known_pathogenic(self) -> bool:
        return self.clinvar in ("pathogenic", "likely pathogenic")


class Shortlist(BaseModel):
    """The variants that passed the filters. None of the filters depends on the patient's terms."""

    variants: list[Variant]
    records: int
    dropped: dict[str, int]
    """Alternate alleles, by the first filter that each failed."""
    annotator: str
    assembly: str | None
    has_frequencies: bool
    sex: Sex | None = None
    notices: list[str] = []
    samples: list[str] = []
    calls: list[dict[int, Call]] = []
    """While a PED file may still come: each sample's alias, and for each variant the calls to be trusted."""
