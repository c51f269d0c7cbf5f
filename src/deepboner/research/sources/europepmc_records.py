"""Europe PMC's search results as records, and the results section of its JATS full text."""

import re

from lxml import etree

from deepboner.research.evidence.records import Record, Standing
from deepboner.research.sources.documents import Element, Json, read_xml, text_of, unescape, without_markup
from deepboner.research.sources.failure import OutageError

_HEADING = re.compile(r"<(?:h\d|(?:jats:)?title)>([^<>]{1,80})</(?:h\d|(?:jats:)?title)>")
_RESULTS_TITLE = re.compile(r"[\d.\s|]*(?:\w+ )?(?:results?|findings)\b", re.IGNORECASE)
_PREFIXES = {"MED": "pmid", "PPR": "ppr"}
_NOT_PROSE = ("table-wrap", "fig", "disp-formula", "supplementary-material", "raised-citation")
_LONGEST_RESULTS = 40_000


def read_result(result: Json) -> Record:
    source, number = result["source"], result["id"]
    if not re.fullmatch(r"(?:PPR)?[0-9]+", number):
        raise ValueError("no id")
    types = result.get("pubTypeList", {}).get("pubType") or re.findall(r"\w[^;]*", result.get("pubType", ""))
    links = result.get("commentCorrectionList", {}).get("commentCorrection", [])
    journal = result.get("journalInfo", {}).get("journal", {})
    title = without_markup(result["title"])
    return Record(
        id=f"{_PREFIXES[source]}:{number}",
        kind="preprint" if source == "PPR" or "preprint" in map(str.lower, types) else "paper",
        source="europepmc",
        title=title,
        abstract=_abstract(result.get("abstractText", "")),
        url=f"https://europepmc.org/article/{source}/{number}",
        authors=[name for name in result.get("authorString", "").rstrip(".").split(", ") if name],
        journal=journal.get("isoabbreviation")
        or journal.get("title")
        or result.get("bookOrReportDetails", {}).get("publisher"),
        year=result.get("pubYear"),
        doi=result.get("doi"),
        pmcid=result.get("pmcid"),
        publication_types=types,
        mesh=[term["descriptorName"] for term in result.get("meshHeadingList", {}).get("meshHeading", [])],
        standing=_standing(source, title, {*types, *(link.get("type", "") for link in links)}),
        same_study=_versions(result, links),
    )


def _abstract(text: str) -> str:
    opening, *rest = _HEADING.split(unescape(text))
    lines = [without_markup(opening)]
    for heading, marked_up in zip(rest[::2], rest[1::2], strict=True):
        label, body = heading.strip(" :.").upper(), without_markup(marked_up)
        lines.append(f"{label}: {body}" if body and label not in ("ABSTRACT", "SUMMARY") else body)
    return "\n".join(filter(None, lines))


def _standing(source: str, title: str, marks: set[str]) -> Standing:
    marks = {mark.lower() for mark in marks}
    if marks & {"retracted publication", "retraction in", "preprint-withdrawal", "preprint-removal"}:
        return "retracted"
    if source == "PPR" and re.match(r"\[?(?:withdrawn|retracted)\s*[:\]]", title, re.IGNORECASE):
        return "retracted"
    if marks & {"retraction of publication", "retraction notice", "retraction of"}:
        return "notice"
    if "expression of concern in" in marks:
        return "concern"
    return "clean" if source == "MED" else "unchecked"


def _versions(result: Json, links: list[Json]) -> list[str]:
    versions = [
        f"{_PREFIXES[link['source']]}:{link['id']}"
        for link in links
        if link.get("type", "").lower() in ("preprint of", "preprint in", "update of", "update in")
        and link.get("source") in _PREFIXES
        and link.get("id")
    ]
    if result["source"] == "PPR" and result.get("pmid"):
        versions.append(f"pmid:{result['pmid']}")
    return list(dict.fromkeys(versions))


def results_section(content: bytes) -> str:
    """One paragraph a line. Empty when the paper is not open access or has no such section."""
    root = read_xml(content)
    if root.tag == "errorBean":
        return ""
    if root.tag != "article":
        raise OutageError("the answer is not an article")
    # The numbers of a table would run into the sentences around it, and so would a raised citation.
    for citation in root.iterfind(".//sup[xref]"):
        citation.tag = "raised-citation"
    etree.strip_elements(root, *_NOT_PROSE, with_tail=False)
    lines: list[str] = []
    room = _LONGEST_RESULTS
    for section in filter(_is_results, root.iterfind("body/sec")):
        for paragraph in section.iter("p"):
            if next(paragraph.iterancestors("p"), None) is None and (text := text_of(paragraph)):
                if (room := room - len(text)) < 0:
                    return "\n".join(lines)
                lines.append(text)
    return "\n".join(lines)


def _is_results(section: Element) -> bool:
    return "results" in section.get("sec-type", "") or bool(
        _RESULTS_TITLE.match(text_of(section.find("title")))
    )
