"""A case's result as a file."""

import json
import uuid
from datetime import UTC, datetime
from typing import Literal, get_args

from deepboner.research.genetics.case import CaseResult
from deepboner.research.genetics.output import wording
from deepboner.research.genetics.output.document import case_document
from deepboner.research.genetics.reasoning import with_inheritance
from deepboner.research.report.formats import Export
from deepboner.research.report.markdown import markdown_document
from deepboner.research.report.pdf import pdf
from deepboner.research.report.spreadsheet import Value, csv_file

CaseFormat = Literal["pdf", "md", "csv", "variants", "phenopacket", "json"]
CASE_FORMATS: tuple[CaseFormat, ...] = get_args(CaseFormat)

_GENE_COLUMNS = (
    "rank",
    "gene",
    "tier",
    "matched",
    "hpo_ids",
    "diseases",
    "reasoning",
    "reasoned_by",
    "source",
)
_VARIANT_COLUMNS = (
    *("rank", "gene", "tier", "matched", "inheritance", "conflicts", "assembly", "chromosome", "position"),
    *("ref", "alt", "change", "frequency", "why_kept", "source"),
)


def formats_for(result: CaseResult) -> list[CaseFormat]:
    return [format for format in CASE_FORMATS if format != "variants" or result.variants]


def export_case(result: CaseResult, format: CaseFormat, now: datetime) -> Export:
    """`csv` is the genes, and `variants` the variants as CSV. `now` dates the phenopacket."""
    match format:
        case "pdf":
            return Export("case.pdf", "application/pdf", pdf(case_document(result)))
        case "md":
            return Export("case.md", "text/markdown", markdown_document(case_document(result)).encode())
        case "csv":
            return Export("case.genes.csv", "text/csv", csv_file(_GENE_COLUMNS, _gene_rows(result)))
        case "variants":
            return Export("case.variants.csv", "text/csv", csv_file(_VARIANT_COLUMNS, _variant_rows(result)))
        case "phenopacket":
            return Export("case.phenopacket.json", "application/json", _phenopacket(result, now))
        case "json":
            return Export("case.json", "application/json", result.model_dump_json(indent=2).encode())


def _gene_rows(result: CaseResult) -> list[list[Value]]:
    matches = {match.gene: match for match in [*result.second_tier, *result.genes]}
    return [
        [
            *(match.rank, match.gene, match.tier, match.count, " ".join(match.hpo_ids)),
            "; ".join(f"{disease.id} {with_inheritance(disease)}" for disease in match.diseases),
            *(match.reasoning, match.reasoned_by, result.credit),
        ]
        for match in sorted(matches.values(), key=lambda match: match.rank)
    ]


def _variant_rows(result: CaseResult) -> list[list[Value]]:
    if not result.variants:
        return []
    return [
        [
            *(candidate.rank, candidate.gene),
            *((candidate.phenotype.tier, candidate.phenotype.count) if candidate.phenotype else (None, 0)),
            wording.mode(candidate) if variant in candidate.variants else "another variant in the gene",
            "; ".join(candidate.conflicts),
            *(result.variants.assembly, variant.chromosome, variant.position, variant.ref, variant.alt),
            *(variant.change, variant.frequency, ", ".join(variant.why), result.credit),
        ]
        for candidate in result.variants.candidates
        for variant in [*candidate.variants, *candidate.other_variants]
    ]


def _phenopacket(result: CaseResult, now: datetime) -> bytes:
    """Findings and sex only: a ranking is no interpretation, and other tools would read it as one."""
    packet = {
        "id": str(uuid.uuid4()),
        "subject": {"id": "patient", "sex": (result.sex or "unknown_sex").upper()},
        "phenotypicFeatures": [
            {"type": {"id": term.id, "label": term.name}, **({} if term.present else {"excluded": True})}
            for term in [*result.observed, *result.excluded]
        ],
        "metaData": {
            "created": now.astimezone(UTC).strftime("%Y-%m-%dT%H:%M:%SZ"),
            "createdBy": "DeepBoner",
            "resources": [
                {
                    "id": "hp",
                    "name": "Human Phenotype Ontology",
                    "url": "http://purl.obolibrary.org/obo/hp.owl",
                    "version": result.hpo_release,
                    "namespacePrefix": "HP",
                    "iriPrefix": "http://purl.obolibrary.org/obo/HP_",
                }
            ],
            "phenopacketSchemaVersion": "2.0",
        },
    }
    return json.dumps(packet, indent=2, ensure_ascii=False).encode()
