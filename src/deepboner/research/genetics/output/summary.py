"""A case's result on one phone screen."""

from deepboner.research.genetics.case import CaseResult
from deepboner.research.genetics.matches import GeneMatch
from deepboner.research.genetics.output import wording
from deepboner.research.genetics.reasoning import with_inheritance
from deepboner.research.genetics.variants.candidates import VariantCandidate, VariantRanking
from deepboner.research.prose import Block, Span, bold, bullet, heading, link, listing, note, paragraph
from deepboner.research.report.wording import count, first_few, shorten

_MOST_TERMS = 25
_MOST_NOTICES = 4


def summary(result: CaseResult, most: int = 5) -> list[Block]:
    if result.error:
        return [paragraph(result.error), *terms(result), *_notices(result.notices), note(result.credit)]
    total = len(result.observed)
    # With variants to show, the genes by findings alone take one line.
    has_variants = bool(result.variants and result.variants.candidates)
    return [
        heading(_headline(result)),
        *(_variants(result.variants, total, max(most - 2, 1)) if result.variants else []),
        *(_genes_in_a_line(result, most) if has_variants else _genes(result, most)),
        *_next_steps(result),
        *terms(result),
        *_notices(result.notices),
        note(f"{wording.CAUTION} {result.credit}"),
    ]


def terms(result: CaseResult) -> list[Block]:
    """What was understood, so that anyone can correct it."""
    groups = (
        (f"Present ({result.sex})" if result.sex else "Present", result.observed),
        ("Absent", result.excluded),
    )
    return [
        paragraph(bold(f"{label}: "), first_few(map(wording.term_with_words, found), _MOST_TERMS), ".")
        for label, found in groups
        if found
    ]


def _headline(result: CaseResult) -> str:
    if result.variants and result.variants.candidates:
        best = result.variants.candidates[0]
        if not result.variants.has_frequencies:
            return "Without population frequencies, these variants are only a rough list"
        if wording.fits_well(best):
            return f"{best.gene} leads on findings and variants together"
        return "No variant lies in a gene that fits these findings well"
    if not result.genes or result.genes[0].tier == 2:
        return "No gene matches these findings as given"
    leader = result.genes[0]
    return f"{leader.gene} ranks first, matching {leader.count} of {count(len(result.observed), 'finding')}"


def _genes(result: CaseResult, most: int) -> list[Block]:
    shown = result.genes[:most]
    blocks = [_gene(match, len(result.observed)) for match in shown]
    if shown and shown[0].reasoned_by == "model":
        blocks.append(paragraph(bold(f"Why {shown[0].gene} (worded by a model): "), shown[0].reasoning))
    if second := [match.gene for match in result.second_tier[:3] if match.rank > len(shown)]:
        blocks.append(paragraph(bold("Tier two, through parent terms only: "), listing(second), "."))
    return blocks


def _gene(match: GeneMatch, total: int) -> Block:
    fit = (
        f"{match.count} of {total}" if match.tier == 1 else f"tier two, through {match.near[0].through.name}"
    )
    disease = match.diseases[0]
    against = f". Against: no {first_few((term.name for term in match.against), 2)}" if match.against else ""
    return bullet(
        bold(f"{match.rank}. {match.gene}"),
        f", {fit}: ",
        link(with_inheritance(disease), disease.url),
        against,
    )


def _genes_in_a_line(result: CaseResult, most: int) -> list[Block]:
    genes = [f"{match.gene} ({match.count} of {len(result.observed)})" for match in result.genes[:most]]
    return [paragraph(bold("By findings alone: "), listing(genes), ".")] if genes else []


def _variants(variants: VariantRanking, total: int, most: int) -> list[Block]:
    none = [paragraph("No variant is left as a possible cause. That rules none of these genes out.")]
    funnel = wording.funnel(variants) + ("" if variants.candidates else wording.removed(variants))
    return [
        *([_candidate(candidate, total) for candidate in variants.candidates[:most]] or none),
        paragraph(bold("VCF: "), " ".join([funnel, *variants.notices])),
    ]


def _candidate(candidate: VariantCandidate, total: int) -> Block:
    variants = [
        f"{wording.variant_name(variant)} ({', '.join(variant.why)})" for variant in candidate.variants
    ]
    disease = f" ({shorten(candidate.phenotype.diseases[0].name, 70)})" if candidate.phenotype else ""
    conflicts: list[str | Span] = (
        [bold(" Conflict: "), f"{'; '.join(candidate.conflicts)}."] if candidate.conflicts else []
    )
    return bullet(
        bold(f"{candidate.rank}. {candidate.gene}"),
        f", {wording.phenotype_fit(candidate, total)}{disease}; ",
        f"{wording.mode(candidate)}: {listing(variants)}.",
        *conflicts,
    )


def _next_steps(result: CaseResult) -> list[Block]:
    lines = {
        "Differential: ": [shorten(disease.name, 70) for disease in result.differential[:3]],
        "Worth checking: ": [f"{f.name} (for {first_few(f.favours, 3)})" for f in result.unasked[:3]],
    }
    return [paragraph(bold(label), "; ".join(items), ".") for label, items in lines.items() if items]


def _notices(notices: list[str]) -> list[Block]:
    rest = len(notices) - _MOST_NOTICES
    shown = [*notices[:_MOST_NOTICES], *([f"The report has {count(rest, 'more note')}."] if rest > 0 else [])]
    return [paragraph(" ".join(shown))] if shown else []
