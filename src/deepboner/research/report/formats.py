"""A report as a file."""

import re
from collections.abc import Callable, Iterator
from typing import Literal, NamedTuple, get_args

from deepboner.research.prose import paragraph
from deepboner.research.report.bibliography import bibtex, ris
from deepboner.research.report.citations import address, marks
from deepboner.research.report.contents import byline, cited_records, document
from deepboner.research.report.document import Document
from deepboner.research.report.evidence_map import evidence_map
from deepboner.research.report.markdown import markdown_document
from deepboner.research.report.pdf import pdf, png
from deepboner.research.report.report import Report
from deepboner.research.report.shortlist import Shortlist
from deepboner.research.report.spreadsheet import Value, csv_file
from deepboner.research.report.wording import ADVICE, INVENTED, shorten

Format = Literal["md", "pdf", "png", "ris", "bibtex", "csv", "json"]
FORMATS: tuple[Format, ...] = get_args(Format)

_PHONE_MAP_ROWS = 14
_CANDIDATE_FIELDS = ("drug", "condition", "grade", "status", "approved_for_condition", "indirect")
_FINDING_FIELDS = (
    "direction",
    "design",
    "species",
    "size",
    "outcome",
    "effect",
    "dose",
    "comparator",
    "quote",
)
_RECORD_FIELDS = ("title", "year", "doi")


class Export(NamedTuple):
    name: str
    media_type: str
    content: bytes


def export(report: Report, format: Format) -> Export:
    """This is CPU work: call it off the event loop."""
    ending, media_type, write = _WRITERS[format]
    return Export(_stem(report) + ending, media_type, write(report))


def _stem(report: Report) -> str:
    """Named for the concepts, since the question itself may hold a patient's details."""
    plan = report.plan
    concepts = [concept.name for concept in (plan.drug_class, plan.target, plan.condition) if concept]
    words = re.findall(r"[a-z0-9]+", " ".join([*plan.drugs, *concepts]).lower().replace("'", ""))
    subject = "-".join(words)[:60].strip("-") or "report"
    version = f"-v{report.version}" if report.version > 1 else ""
    return f"{'invented-' if report.invented else ''}{subject}{version}"


def _map(report: Report) -> bytes:
    picture = Document(
        title=shorten(report.question, 140),
        label="Evidence map",
        byline=byline(report),
        banner=INVENTED if report.invented else "",
        footer=ADVICE,
        parts=[
            evidence_map(Shortlist(report), _PHONE_MAP_ROWS)
            if report.candidates
            else paragraph("No candidate was graded.")
        ],
    )
    return png(picture)


def _json(report: Report) -> bytes:
    if report.invented and INVENTED not in report.notices:
        report = report.model_copy(update={"notices": [INVENTED, *report.notices]})
    return report.model_dump_json(indent=2).encode()


def _csv(report: Report) -> bytes:
    header = (
        "rank",
        *_CANDIDATE_FIELDS,
        "trials",
        *_FINDING_FIELDS,
        "caveats",
        "record",
        *_RECORD_FIELDS,
        "url",
        "marks",
    )
    rows = [[row.get(field) for field in header] for row in _findings(report)]
    if report.invented:
        return csv_file(("notice", *header), [[INVENTED, *row] for row in rows or [[]]])
    return csv_file(header, rows)


def _findings(report: Report) -> Iterator[dict[str, Value]]:
    """One row for each finding, and one for a candidate that has none."""
    records = {record.id: record for record in report.records}
    for rank, candidate in enumerate(report.candidates, 1):
        row = candidate.model_dump(include=set(_CANDIDATE_FIELDS))
        row |= {"rank": rank, "trials": " ".join(candidate.trials)}
        if not candidate.findings:
            yield row
        for finding in candidate.findings:
            details = finding.model_dump(include={*_FINDING_FIELDS, "record"})
            if record := records.get(finding.record):
                details |= record.model_dump(include=set(_RECORD_FIELDS))
                details |= {"url": address(record), "marks": "; ".join(marks(record))}
            yield row | details | {"caveats": " ".join(finding.caveats)}


_WRITERS: dict[Format, tuple[str, str, Callable[[Report], bytes]]] = {
    "md": (".md", "text/markdown", lambda report: markdown_document(document(report)).encode()),
    "pdf": (".pdf", "application/pdf", lambda report: pdf(document(report))),
    "png": ("-evidence-map.png", "image/png", _map),
    "ris": (
        ".ris",
        "application/x-research-info-systems",
        lambda report: ris(cited_records(report)).encode(),
    ),
    "bibtex": (".bib", "application/x-bibtex", lambda report: bibtex(cited_records(report)).encode()),
    "csv": (".csv", "text/csv", _csv),
    "json": (".json", "application/json", _json),
}
