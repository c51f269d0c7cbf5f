"""Answers to questions about a case, drawn from its result alone."""

import re

from deepboner.bot.conversation.cases.results import leaders
from deepboner.research.genetics.case import CaseResult
from deepboner.research.genetics.geneticist import Geneticist
from deepboner.research.genetics.matches import DiseaseMatch, GeneMatch
from deepboner.research.genetics.output import wording
from deepboner.research.genetics.ranking import Fit
from deepboner.research.genetics.reasoning import with_inheritance
from deepboner.research.genetics.variants.candidates import VariantCandidate
from deepboner.research.prose import Block, Span, bold, bullet, code, link, listing, note, paragraph
from deepboner.research.report.wording import first_few

_MOST_EXPLAINED = 3
_LISTED = 15
_MOST_TERMS = 60
_MOST_VARIANT_GENES = 8
_MOST_NAMED = 10


def about_genes(genes: list[str], result: CaseResult, engine: Geneticist) -> list[Block]:
    matches = {gene: match_of(gene, result, engine) for gene in genes[:_MOST_EXPLAINED]}
    blocks = [block for gene, match in matches.items() for block in _gene(gene, match, result)]
    ranked = [match for match in matches.values() if match]
    return blocks + (_difference(*ranked, result=result) if len(ranked) == 2 else [])


def match_of(gene: str, result: CaseResult, engine: Geneticist) -> GeneMatch | None:
    """For any gene, however far down the ranking."""
    if match := next((match for match in [*result.genes, *leaders(result)] if match.gene == gene), None):
        return match
    present, absent = (
        engine.profiles.numbers(t.id for t in terms) for terms in (result.observed, result.excluded)
    )
    return Fit(engine.scorer, present, absent, result.sex).gene(gene)


def about_disease(disease: DiseaseMatch, result: CaseResult) -> list[Block]:
    matched = [term.name for term in result.observed if term.id in disease.hpo_ids]
    share = f" matches {len(matched)} of {len(result.observed)}"
    genes = f" Genes: {first_few(disease.genes, _MOST_NAMED)}." if disease.genes else ""
    return [
        paragraph(
            _disease(disease), share, f": {first_few(matched, _MOST_NAMED)}." if matched else ".", genes
        ),
        *_unmatched(disease.hpo_ids, result),
    ]


def unasked(result: CaseResult) -> list[Block]:
    if not result.unasked:
        return [paragraph("HPO records no further finding that would separate the leading genes.")]
    return [
        paragraph(bold("These findings would best separate the leading genes:")),
        *(bullet(f"{f.name} ({f.id}): would favour {listing(f.favours)}") for f in result.unasked),
        note("Tell me what you find, as in ", code(f"no {result.unasked[0].name.lower()}"), "."),
    ]


def differential(result: CaseResult) -> list[Block]:
    total = len(result.observed)
    lines = [
        bullet(_disease(d), f", {len(d.hpo_ids)} of {total}", f": {first_few(d.genes, 4)}" if d.genes else "")
        for d in result.differential
    ]
    return [paragraph(bold("Differential, best first")), *lines, note(wording.CAUTION)]


def genes(result: CaseResult, text: str) -> list[Block]:
    asked = re.search(r"\b(?:top|next) (\d{1,4})\b", text, re.IGNORECASE)
    is_second_tier = bool(re.search(r"\btier\b", text, re.IGNORECASE))
    shown = result.second_tier if is_second_tier else result.genes[: int(asked[1]) if asked else _LISTED]
    total, (first, second) = len(result.observed), result.tier_sizes
    return [
        paragraph(bold("Tier two, through parent terms only" if is_second_tier else "Genes, by findings")),
        *(
            bullet(bold(f"{m.rank}. {m.gene}"), f", {m.count} of {total}: ", _disease(m.diseases[0]))
            for m in shown
        ),
        note(
            f"{first:,} genes match a term, and {second:,} more only a parent term. Ask me about any of them."
        ),
    ]


def terms(result: CaseResult) -> list[Block]:
    held = [*result.observed, *result.excluded]
    lines = [
        bullet(f"{term.id} {wording.term_with_words(term)}", "" if term.present else bold(", absent"))
        for term in held[:_MOST_TERMS]
    ]
    rest = [note(f"The PDF has all {len(held)}.")] if len(held) > _MOST_TERMS else []
    return [paragraph(bold("Terms"), f" (sex: {result.sex or 'not given'})"), *lines, *rest]


def variants(result: CaseResult) -> list[Block]:
    if not result.variants:
        return [
            paragraph("This case has no variants. Attach an annotated VCF, with its PED if there is one.")
        ]
    shown = result.variants.candidates[:_MOST_VARIANT_GENES]
    lines = [bullet(bold(f"{c.rank}. {c.gene}"), f", {_genotype(c)}") for c in shown]
    return [paragraph(bold("VCF: "), wording.funnel(result.variants)), *lines]


def _gene(gene: str, match: GeneMatch | None, result: CaseResult) -> list[Block]:
    if match is None:
        blocks = [
            paragraph(bold(gene), " is not ranked: HPO links it to none of these findings or their parents.")
        ]
    else:
        by_model = " (Worded by a model.)" * (match.reasoned_by == "model")
        blocks = [
            paragraph(bold(f"{gene} is number {match.rank} by findings."), f" {match.reasoning}{by_model}"),
            *(bullet(_disease(d), f", {len(d.hpo_ids)} of {len(result.observed)}") for d in _distinct(match)),
            *_unmatched(match.hpo_ids, result),
        ]
    if not result.variants:
        return blocks
    if candidate := next((c for c in result.variants.candidates if c.gene == gene), None):
        return [*blocks, paragraph(bold(f"Number {candidate.rank} with variants: "), _genotype(candidate))]
    return [
        *blocks,
        paragraph(f"It is not among the {len(result.variants.candidates)} genes ranked by variants."),
    ]


def _distinct(match: GeneMatch) -> list[DiseaseMatch]:
    """OMIM and Orphanet often have a disease under one name."""
    return list({disease.name: disease for disease in reversed(match.diseases)}.values())[::-1]


def _difference(*pair: GeneMatch, result: CaseResult) -> list[Block]:
    sentences = [
        f"Only {one.gene} matches {first_few(own, _MOST_NAMED)}."
        for one, other in (pair, pair[::-1])
        if (own := [t.name for t in result.observed if t.id in one.hpo_ids and t.id not in other.hpo_ids])
    ]
    same = "Both match the same terms. The order comes from how well the terms fit each gene's diseases."
    return [paragraph(" ".join(sentences) or same)]


def _unmatched(ids: list[str], result: CaseResult) -> list[Block]:
    rest = [term.name for term in result.observed if term.id not in ids]
    return [paragraph(f"Not recorded for it in HPO: {first_few(rest, _MOST_NAMED)}.")] if rest else []


def _genotype(candidate: VariantCandidate) -> str:
    kept = [f"{wording.variant_name(variant)} ({', '.join(variant.why)})" for variant in candidate.variants]
    conflicts = f" Conflict: {'; '.join(candidate.conflicts)}." if candidate.conflicts else ""
    return f"{wording.mode(candidate)}: {listing(kept)}.{conflicts}"


def _disease(disease: DiseaseMatch) -> Span:
    return link(with_inheritance(disease), disease.url)
