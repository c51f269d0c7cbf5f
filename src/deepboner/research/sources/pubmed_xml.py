"""PubMed's XML, as efetch sends it and as people export it."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from deepboner.research.evidence.records import Record, Standing
from deepboner.research.sources.documents import BrokenXMLError, Element, read_xml, text_of
from deepboner.research.sources.failure import MALFORMED, OutageError

_ENTRY_START = re.compile(rb"<(PubmedArticle|PubmedBookArticle)[\s>]")
_REGISTRATION = re.compile(r"\bNCT\d{8}\b")
_OVERVIEWS = {"Review", "Systematic Review", "Meta-Analysis", "Network Meta-Analysis"}
# The names of these publication types have changed over the years; their codes have not.
_RETRACTED, _RETRACTION_NOTICE = "D016441", "D016440"


@dataclass
class PubmedSet:
    records: list[Record] = field(default_factory=list)
    broken: list[str] = field(default_factory=list)
    """The entries that could not be read, each as "entry 3"."""


def read_pubmed_xml(content: bytes) -> PubmedSet:
    """Raise `SourceError` for a document that is unsafe, or is not a set of PubMed records."""
    result = PubmedSet()
    for number, entry in enumerate(_entries(content), 1):
        try:
            result.records.append(_record(read_xml(entry) if isinstance(entry, bytes) else entry))
        except (BrokenXMLError, *MALFORMED):
            result.broken.append(f"entry {number}")
    return result


def _entries(content: bytes) -> Iterable[Element | bytes]:
    try:
        root = read_xml(content)
    except BrokenXMLError:
        if not _ENTRY_START.search(content):
            raise
        return _cut_apart(content)
    if root.tag == "eFetchResult" or root.find("ERROR") is not None:
        raise OutageError("it answered with an error of its own")
    if root.tag not in ("PubmedArticleSet", "PubmedBookArticleSet", "PubmedArticle", "PubmedBookArticle"):
        raise OutageError("the XML is not a set of PubMed records")
    return root.iter("PubmedArticle", "PubmedBookArticle")


def _cut_apart(content: bytes) -> Iterator[bytes]:
    """One stray character makes the whole document ill-formed, but only one of its entries."""
    starts = list(_ENTRY_START.finditer(content))
    for start, end in zip(starts, [*(match.start() for match in starts[1:]), len(content)], strict=True):
        entry, closing, _ = content[start.start() : end].partition(b"</%s>" % start[1])
        yield entry + closing


def _record(entry: Element) -> Record:
    # Every path is spelt out, since references and correction links hold PMIDs and DOIs too.
    citation = _first(entry, "MedlineCitation", "BookDocument")
    if citation is None or not re.fullmatch(r"[0-9]+", pmid := text_of(citation.find("PMID"))):
        raise ValueError("no PMID")
    article = citation if citation.tag == "BookDocument" else citation.find("Article")
    if article is None:
        raise ValueError("no article")
    types = article.findall("PublicationTypeList/PublicationType") or article.findall("PublicationType")
    links = citation.findall("CommentsCorrectionsList/CommentsCorrections")
    record = Record(
        id=f"pmid:{pmid}",
        source="pubmed",
        title=_text(article, "ArticleTitle", "VernacularTitle", "Book/BookTitle"),
        abstract="\n".join(filter(None, map(_section, article.iterfind("Abstract/AbstractText")))),
        url=f"https://pubmed.ncbi.nlm.nih.gov/{pmid}/",
        authors=_authors(article),
        journal=_text(article, "Journal/ISOAbbreviation", "Journal/Title", "Book/BookTitle") or None,
        year=_year(article),
        doi=_own_id(entry, "doi") or _text(article, "ELocationID[@EIdType='doi']") or None,
        pmcid=_own_id(entry, "pmc") or None,
        publication_types=[text_of(kind) for kind in types],
        mesh=[text_of(term) for term in citation.iterfind("MeshHeadingList/MeshHeading/DescriptorName")],
        standing=_standing(types, {link.get("RefType", "") for link in links}),
    )
    if "Preprint" in record.publication_types:
        record.kind = "preprint"
    record.same_study = [*_registrations(article, record), *_versions(links)]
    return record


def _first(parent: Element, *paths: str) -> Element | None:
    return next((found for path in paths if (found := parent.find(path)) is not None), None)


def _text(parent: Element, *paths: str) -> str:
    return next(filter(None, (text_of(parent.find(path)) for path in paths)), "")


def _section(section: Element) -> str:
    label, text = section.get("Label", "").strip(), text_of(section)
    return f"{label}: {text}" if text and label not in ("", "UNLABELLED") else text


def _authors(article: Element) -> list[str]:
    authors = article.findall("AuthorList/Author") or article.findall("Book/AuthorList/Author")
    names = (
        f"{author.findtext('LastName', '')} {author.findtext('Initials', '')}".strip()
        or text_of(author.find("CollectiveName"))
        for author in authors
    )
    return list(filter(None, names))


def _year(article: Element) -> int | None:
    # A chapter's PubDate is that of its book, which may be decades older.
    date = _text(
        article,
        "Journal/JournalIssue/PubDate/Year",
        "Journal/JournalIssue/PubDate/MedlineDate",
        "DateRevised/Year",
        "ContributionDate/Year",
        "Book/PubDate/Year",
        "ArticleDate/Year",
    )
    return int(year[0]) if (year := re.search(r"[0-9]{4}", date)) else None


def _own_id(entry: Element, kind: str) -> str:
    path = f"ArticleIdList/ArticleId[@IdType='{kind}']"
    return _text(entry, f"PubmedData/{path}", f"PubmedBookData/{path}", f"BookDocument/{path}")


def _standing(types: list[Element], links: set[str]) -> Standing:
    kinds = {name for kind in types for name in (kind.get("UI"), kind.text)}
    if kinds & {_RETRACTED, "Retracted Publication"} or links & {"RetractionIn", "RetractedandRepublishedIn"}:
        return "retracted"
    if _RETRACTION_NOTICE in kinds or "RetractionOf" in links:
        return "notice"
    return "concern" if "ExpressionOfConcernIn" in links else "clean"


def _registrations(article: Element, record: Record) -> list[str]:
    """A review names the trials that it covers, and is none of them."""
    if _OVERVIEWS.intersection(record.publication_types):
        return []
    banked = article.iterfind("DataBankList/DataBank/AccessionNumberList/AccessionNumber")
    numbers = _REGISTRATION.findall(" ".join(map(text_of, banked)))
    if not numbers and len(named := set(_REGISTRATION.findall(record.abstract))) == 1:
        numbers = list(named)
    return [f"nct:{number}" for number in dict.fromkeys(numbers)]


def _versions(links: list[Element]) -> list[str]:
    pmids = (_text(link, "PMID") for link in links if link.get("RefType") in ("UpdateOf", "UpdateIn"))
    return [f"pmid:{pmid}" for pmid in pmids if pmid]
