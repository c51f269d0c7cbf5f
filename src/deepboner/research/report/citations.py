"""How a record is named: in a sentence, and in the list of references."""

from collections.abc import Iterable, Mapping
from urllib.parse import quote

from deepboner.research.evidence.records import Record
from deepboner.research.prose import Span, bold, italic, link
from deepboner.research.report.wording import sentence, shorten

_PREFIXES = {"pmid": "PMID ", "nct": "", "ppr": ""}


def cite(record: Record) -> Span:
    """A short linked citation, which carries the record's warnings wherever it goes."""
    # An invented report says so at its head, and need not repeat it in every line.
    warnings = [mark for mark in marks(record) if mark != "invented"]
    return link(", ".join([short_name(record), *warnings]), address(record))


def citations(ids: Iterable[str], records: Mapping[str, Record], most: int | None = None) -> list[Span]:
    """Spans that read " (Lee 2020; NCT01234567)". Web hits are leads and are never cited."""
    cited = [records[id] for id in dict.fromkeys(ids) if id in records and records[id].kind != "web"]
    spans = [span for record in cited[:most] for span in (Span(text="; "), cite(record))]
    return [Span(text=" ("), *spans[1:], Span(text=")")] if cited else []


def reference(record: Record) -> list[Span]:
    """The full entry, in the Vancouver manner."""
    authors = ", ".join(record.authors[:3]) + (", et al" if len(record.authors) > 3 else "")
    spans = [Span(text=f"{sentence(part)} ") for part in (authors, record.title) if part]
    if record.journal:
        spans += [italic(record.journal), Span(text=" " if record.year else ". ")]
    if record.year:
        spans.append(Span(text=f"{record.year}. "))
    spans.append(link(identifier(record) or _origin(record), address(record)))
    if record.doi:
        spans += [Span(text=" · "), link(f"doi:{record.doi}", _doi_address(record.doi))]
    if warnings := marks(record):
        spans += [Span(text=" · "), bold(", ".join(warnings))]
    return spans


def short_name(record: Record) -> str:
    if record.kind == "trial":
        return identifier(record) or shorten(record.title, 30)
    if record.kind in ("label", "database"):
        return _origin(record)
    if record.authors:
        return f"{_surname(record.authors[0])} {record.year or ''}".strip()
    return identifier(record) or shorten(record.title, 30)


def identifier(record: Record) -> str | None:
    """The id by which anyone can look the record up."""
    scheme, _, number = record.id.partition(":")
    return _PREFIXES[scheme] + number if scheme in _PREFIXES else None


def address(record: Record) -> str | None:
    if record.invented:
        return None
    if record.url and record.url.startswith(("https://", "http://")):
        return record.url
    return _doi_address(record.doi) if record.doi else None


def marks(record: Record) -> list[str]:
    applies = {
        "preprint": record.kind == "preprint",
        "expression of concern": record.standing == "concern",
        "retracted": record.retracted,
        "retraction notice": record.standing == "notice",
        "invented": record.invented,
    }
    return [mark for mark, holds in applies.items() if holds]


def _origin(record: Record) -> str:
    if record.kind == "label":
        return "FDA label"
    if record.kind == "database":
        return "Open Targets"
    return "Lab library" if record.source == "library" else record.id


def _doi_address(doi: str) -> str:
    return f"https://doi.org/{quote(doi)}"


def _surname(author: str) -> str:
    """From "van der Berg JA" or "van der Berg, Jan". A group keeps its name."""
    name, comma, _ = author.partition(",")
    words = name.split()
    if not comma and len(words) > 1 and words[-1].isupper() and len(words[-1]) <= 4:
        words.pop()
    return shorten(" ".join(words), 28)
