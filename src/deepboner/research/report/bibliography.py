"""Records in the formats that reference managers import."""

import re
from urllib.parse import quote

from deepboner.research.evidence.records import Record
from deepboner.research.report.citations import address, identifier, marks
from deepboner.research.report.wording import INVENTED, INVENTED_TAG

_LATEX = str.maketrans(
    {character: f"\\{character}" for character in "&%$#_"}
    | {
        "\\": r"\textbackslash{}",
        # BibTeX counts even escaped braces, so that one without its partner would swallow the next entries.
        "{": r"\textbraceleft{}",
        "}": r"\textbraceright{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
    }
)
_INITIALS = re.compile(r"(.+) ([A-Z]{1,3})")


def ris(records: list[Record]) -> str:
    return "".join(map(_ris_entry, records))


def bibtex(records: list[Record]) -> str:
    return "\n".join(map(_bibtex_entry, records))


def _ris_entry(record: Record) -> str:
    fields = [
        ("TY", {"paper": "JOUR", "preprint": "UNPB"}.get(record.kind, "ELEC")),
        ("TI", _title(record)),
        *(("AU", _inverted(author)) for author in record.authors),
        ("T2", record.journal),
        ("PY", record.year),
        ("DO", record.doi),
        ("AN", _pmid(record) or identifier(record)),
        ("DB", "PubMed" if _pmid(record) else None),
        ("UR", address(record)),
        ("N1", _note(record)),
    ]
    return "".join(f"{tag}  - {_one_line(value)}\r\n" for tag, value in fields if value) + "ER  - \r\n\r\n"


def _bibtex_entry(record: Record) -> str:
    authors = [_inverted(author) for author in record.authors]
    fields = {
        # The second pair of braces keeps the capitals of "COVID-19" and the name of a group whole.
        "title": f"{{{_latex(_title(record))}}}",
        "author": " and ".join(
            _latex(name) if _is_person(name) else f"{{{_latex(name)}}}" for name in authors
        ),
        "journal": _latex(record.journal or ""),
        "year": record.year,
        "doi": quote(record.doi or "", safe="/():;<>+"),
        "pmid": _pmid(record),
        "url": quote(address(record) or "", safe=":/?#&=%+"),
        "note": _latex(_note(record)),
    }
    key = re.sub(r"[^A-Za-z0-9]", "", record.id)
    lines = "".join(f"  {name} = {{{value}}},\n" for name, value in fields.items() if value)
    return f"@{'article' if record.kind == 'paper' and record.journal else 'misc'}{{{key},\n{lines}}}\n"


def _title(record: Record) -> str:
    """Notes are lost when a paper is cited, so the two warnings that must never be lost go in the title."""
    if record.invented:
        return f"{INVENTED_TAG} {record.title}"
    marked = record.title.upper().lstrip("[").startswith("RETRACTED")
    return f"[Retracted] {record.title}" if record.retracted and not marked else record.title


def _note(record: Record) -> str:
    return "; ".join(INVENTED if mark == "invented" else mark.capitalize() for mark in marks(record))


def _pmid(record: Record) -> str | None:
    return record.id.removeprefix("pmid:") if record.id.startswith("pmid:") else None


def _inverted(author: str) -> str:
    """PubMed's "Lee JK" as "Lee, J. K."."""
    if "," in author or not (match := _INITIALS.fullmatch(author)):
        return author
    return f"{match[1]}, {' '.join(f'{initial}.' for initial in match[2])}"


def _is_person(name: str) -> bool:
    return name.count(",") == 1 and " and " not in name


def _one_line(value: object) -> str:
    return " ".join(str(value).split())


def _latex(text: str) -> str:
    return _one_line(text).translate(_LATEX)
