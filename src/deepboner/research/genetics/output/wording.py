"""The words that a case's summary, report and exports share."""

from deepboner.research.genetics.phenotypes import PatientTerm
from deepboner.research.genetics.variants.candidates import KeptVariant, VariantCandidate, VariantRanking
from deepboner.research.report.wording import count

CAUTION = "A ranking for review by a clinician, not a diagnosis."

_PLAUSIBLE_RANK = 200


def term_with_words(term: PatientTerm) -> str:
    is_plain = term.words.casefold().removesuffix("s") in ("", term.name.casefold().removesuffix("s"))
    return term.name if is_plain else f"{term.name} (“{term.words}”)"


def variant_name(variant: KeptVariant) -> str:
    return f"{variant.locus} {variant.change}".strip()


def mode(candidate: VariantCandidate) -> str:
    name = "inheritance not checked" if candidate.mode == "not checked" else candidate.mode
    return f"{name} ({'; '.join(candidate.remarks)})" if candidate.remarks else name


def phenotype_fit(candidate: VariantCandidate, terms: int) -> str:
    if not (match := candidate.phenotype):
        return "no known link to these findings"
    if match.tier == 2:
        return "tier two, through parent terms only"
    return f"matches {match.count} of {terms}, rank {match.rank:,} by findings"


def fits_well(candidate: VariantCandidate) -> bool:
    """Some variant always comes first, even when none explains the patient."""
    match = candidate.phenotype
    return match is not None and match.tier == 1 and match.rank <= _PLAUSIBLE_RANK


def removed(variants: VariantRanking) -> str:
    reasons = "; ".join(f"{reason}, {number:,}" for reason, number in variants.dropped.items())
    return f" Alleles removed: {reasons}." if reasons else ""


def funnel(variants: VariantRanking) -> str:
    return (
        f"{count(variants.records, 'record')} ({variants.assembly or 'assembly not stated'}, "
        f"{variants.annotator}); {variants.kept:,} passed the filters."
    )
