"""A case's full report, which PDF and Markdown both render."""

from deepboner.research.genetics.case import CaseResult
from deepboner.research.genetics.matches import GeneMatch
from deepboner.research.genetics.output import wording
from deepboner.research.genetics.variants.candidates import VariantCandidate, VariantRanking
from deepboner.research.prose import bold, bullet, link, listing, note, paragraph
from deepboner.research.report.document import Cell, Column, Document, Panel, Part, Section, section, table
from deepboner.research.report.wording import count, first_few

_CANDIDATES = 15
_METHOD = (
    "Code ranks the genes from HPO's disease annotations, by how specific each finding is, how frequent it "
    "is in each disease, and how it fits the gene's diseases taken together. A finding matches when HPO "
    "records it, or a more specific form of it. An absent finding lowers a gene slightly and never "
    "rules it out. A gene that HPO does not yet link to a disease cannot be ranked by findings."
)


def case_document(result: CaseResult) -> Document:
    first_tier = [match for match in result.genes if match.tier == 1]
    second_tier = max([m for m in result.genes if m.tier == 2], result.second_tier, key=len)
    notices = [*result.notices, *(result.variants.notices if result.variants else [])]
    return Document(
        title="Genes and diseases that fit the findings",
        label="Rare-disease case",
        byline=f"{count(len(result.observed), 'finding')} present, {len(result.excluded)} absent"
        + (f"; {result.sex}" if result.sex else ""),
        footer=f"{wording.CAUTION} HPO {result.hpo_release}.",
        parts=[
            Panel(blocks=[paragraph(result.error or _answer(result))]),
            *([Panel(blocks=[paragraph(notice) for notice in notices], tone="doubtful")] if notices else []),
            *section("Findings", _findings(result)),
            *section("Variants", _variants(result.variants) if result.variants else []),
            *section("Tier one: genes that match the findings", _genes(first_tier, result.tier_sizes[0])),
            *section(
                "Tier two: genes reached only through parent terms", _genes(second_tier, result.tier_sizes[1])
            ),
            *section("Differential", _differential(result)),
            *section("Findings that would separate the leaders", _unasked(result)),
            *section("Method", [paragraph(_METHOD), note(result.credit)]),
        ],
    )


def _answer(result: CaseResult) -> str:
    if not result.genes:
        return "HPO links no gene to these findings or to their parent terms."
    leader = result.genes[0]
    answer = f"By findings, {leader.gene} ranks first. {leader.reasoning}"
    if result.variants and result.variants.candidates:
        best = result.variants.candidates[0]
        fit = wording.phenotype_fit(best, len(result.observed))
        doubt = "" if wording.fits_well(best) else " It fits the findings poorly."
        return f"With the variants, {best.gene} ranks first: {fit}; {wording.mode(best)}.{doubt} {answer}"
    return answer


def _findings(result: CaseResult) -> list[Part]:
    columns = [Column(title="HPO id"), Column(title="Term", width=1), Column(title="Status")]
    rows: list[list[Cell]] = [
        [term.id, term.name, "present" if term.present else "absent", term.words]
        for term in [*result.observed, *result.excluded]
    ]
    if any(row[-1] for row in rows):
        return table([*columns, Column(title="Read from", width=1)], rows)
    return table(columns, [row[:-1] for row in rows])


def _genes(matches: list[GeneMatch], in_tier: int) -> list[Part]:
    columns = [
        Column(title="Rank", numeric=True),
        Column(title="Gene"),
        Column(title="Matched", width=1.7),
        Column(title="Reasoning", width=4),
    ]
    rows: list[list[Cell]] = [
        [
            str(match.rank),
            [bold(match.gene)],
            ", ".join(match.hpo_ids) or "none",
            match.reasoning + (" (Worded by a model.)" if match.reasoned_by == "model" else ""),
        ]
        for match in matches
    ]
    return [*table(columns, rows), note(f"The best {len(rows)} of {in_tier:,}.")] if rows else []


def _differential(result: CaseResult) -> list[Part]:
    columns = [
        Column(title="Disease", width=3),
        Column(title="Id"),
        Column(title="Inheritance", width=1.2),
        Column(title="Genes", width=1.2),
        Column(title="Matched", numeric=True),
    ]
    rows: list[list[Cell]] = [
        [
            [link(disease.name, disease.url)],
            disease.id,
            " or ".join(disease.inheritance) or "not recorded",
            first_few(disease.genes, 4) or "none in HPO",
            f"{len(disease.hpo_ids)} of {len(result.observed)}",
        ]
        for disease in result.differential
    ]
    return table(columns, rows)


def _unasked(result: CaseResult) -> list[Part]:
    return [bullet(bold(f.name), f" ({f.id}) would favour {listing(f.favours)}.") for f in result.unasked]


def _variants(variants: VariantRanking) -> list[Part]:
    shown = variants.candidates[:_CANDIDATES]
    return [
        paragraph(wording.funnel(variants), wording.removed(variants)),
        paragraph(
            f"Genes with a genotype that is rare enough for its mode of inheritance: {variants.genes:,}. "
            "Those of tier one come before those of tier two. No variant is classified by ACMG criteria."
        ),
        *(part for candidate in shown for part in _candidate(candidate)),
    ]


def _candidate(candidate: VariantCandidate) -> list[Part]:
    match = candidate.phenotype
    fit = (
        f"Rank {match.rank} by findings alone. {match.reasoning}"
        if match
        else "No known link to the findings."
    )
    others = first_few(map(wording.variant_name, candidate.other_variants), 5)
    return [
        Section(title=f"{candidate.rank}. {candidate.gene}", level=2),
        paragraph(fit),
        bullet(bold("Inheritance: "), wording.mode(candidate)),
        *(bullet(bold(f"{wording.variant_name(v)}: "), ", ".join(v.why)) for v in candidate.variants),
        *(bullet(bold("Conflict: "), conflict) for conflict in candidate.conflicts),
        *([bullet(f"Also passed the filters: {others}")] if others else []),
    ]
