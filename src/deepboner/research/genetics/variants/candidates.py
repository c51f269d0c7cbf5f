"""The variant agent's answer: genes with a suspect genotype, in order, and why each variant stayed."""

from collections import defaultdict

from pydantic import BaseModel

from deepboner.research.genetics.matches import GeneMatch
from deepboner.research.genetics.phenotypes import Sex
from deepboner.research.genetics.ranking import Fit
from deepboner.research.genetics.variants.inheritance import Genotype, Mode, best_genotype
from deepboner.research.genetics.variants.variant import Shortlist, Variant
from deepboner.research.prose import listing


class KeptVariant(Variant):
    why: list[str]


class VariantCandidate(BaseModel):
    gene: str
    rank: int
    mode: Mode
    variants: list[KeptVariant]
    remarks: list[str]
    conflicts: list[str]
    other_variants: list[KeptVariant]
    """Further variants in the gene that passed the filters."""
    phenotype: GeneMatch | None
    """None when HPO links the gene to nothing that the patient has. Such genes come after both tiers."""


class VariantRanking(BaseModel):
    candidates: list[VariantCandidate]
    genes: int
    """How many genes have a suspect genotype; `candidates` holds the best of them."""
    kept: int
    records: int
    dropped: dict[str, int]
    annotator: str
    assembly: str | None
    has_frequencies: bool
    notices: list[str]


def rank_variants(shortlist: Shortlist, fit: Fit, sex: Sex | None, top: int) -> VariantRanking:
    by_gene: defaultdict[str, list[Variant]] = defaultdict(list)
    for variant in shortlist.variants:
        by_gene[variant.gene].append(variant)
    scored = []
    for gene, variants in by_gene.items():
        if genotype := best_genotype(variants, fit.inheritance(gene), sex, shortlist.assembly):
            tier, score = fit.standing(gene)
            scored.append((tier, -score - genotype.weight, gene, genotype))
    return VariantRanking(
        candidates=[
            _candidate(rank, genotype, by_gene[gene], fit.gene(gene), sex)
            for rank, (_, _, gene, genotype) in enumerate(sorted(scored)[:top], 1)
        ],
        genes=len(scored),
        kept=len({variant.site for variant in shortlist.variants}),
        **shortlist.model_dump(exclude={"variants", "sex", "samples", "calls"}),
    )


def _candidate(
    rank: int, genotype: Genotype, variants: list[Variant], phenotype: GeneMatch | None, sex: Sex | None
) -> VariantCandidate:
    is_single_copy = genotype.mode == "Y-linked" or (genotype.mode == "X-linked" and sex == "male")
    others = [variant for variant in variants if variant not in genotype.variants]
    return VariantCandidate(
        gene=variants[0].gene,
        rank=rank,
        mode=genotype.mode,
        variants=[_kept(variant, is_single_copy) for variant in genotype.variants],
        remarks=genotype.remarks,
        conflicts=genotype.conflicts,
        other_variants=[_kept(variant, is_single_copy) for variant in others],
        phenotype=phenotype,
    )


def _kept(variant: Variant, is_single_copy: bool) -> KeptVariant:
    # Most callers write two copies on a male's X and Y.
    if is_single_copy and variant.zygosity == "homozygous":
        variant = variant.model_copy(update={"zygosity": "hemizygous"})
    why = [variant.consequence, _frequency(variant.frequency)]
    if variant.clinvar:
        why.append(f"ClinVar {variant.clinvar}")
    if variant.zygosity and variant.chromosome == "MT":
        why.append("heteroplasmic" if variant.zygosity == "heterozygous" else "homoplasmic")
    elif variant.carriers:
        columns = "columns" if len(variant.carriers) > 1 else "column"
        why.append(f"in sample {columns} {listing([str(column) for column in variant.carriers])}")
    elif variant.zygosity:
        why.append(variant.zygosity)
    if variant.depth is not None:
        why.append(f"depth {variant.depth}")
    if variant.genotype_quality is not None:
        why.append(f"GQ {variant.genotype_quality}")
    return KeptVariant(**dict(variant), why=why)


def _frequency(share: float | None) -> str:
    return "frequency unknown" if share is None else f"frequency {100 * share:.2g}%"
