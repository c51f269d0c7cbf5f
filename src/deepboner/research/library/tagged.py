"""RIS and PubMed's .nbib: two formats of lines such as "TI  - A title"."""

import re
from collections import defaultdict
from collections.abc import Iterator

from deepboner.research.library.entries import Entry, Imported

RIS_START = re.compile(r"^[ \t\ufeff]{0,8}TY\s{1,3}[-–—]", re.MULTILINE | re.IGNORECASE)
NBIB_START = re.compile(r"^\ufeff?PMID ?[-–—] ", re.MULTILINE)

# A word processor turns the hyphen after a tag into a dash.
_RIS_LINE = re.compile(r"[ \t\ufeff]{0,8}(?:([A-Za-z][A-Za-z0-9])\s{2,3}|([A-Z][A-Z0-9])\s)[-–—](?:\s|$)(.*)")
_NBIB_LINE = re.compile(r"\ufeff?([A-Z]{2,4})\s{0,3}[-–—](?:\s|$)(.*)")
_FROM_PUBMED = re.compile(r"pubmed|medline|\bnlm\b", re.IGNORECASE)

Fields = defaultdict[str, list[str]]


def read_ris(text: str) -> Imported:
    imported = Imported()
    for line, fields in _entries(text, _RIS_LINE, start="TY", end="ER", joiner="\n"):
        where = f"The entry at line {line}"
        if "ER" in fields:
            imported.take(_ris_entry(fields), where)
        else:
            # Half an abstract can say the opposite of the whole.
            imported.problems.append(f"{where} is cut short (it has no ER line), and was left out.")
    return imported


def read_nbib(text: str) -> Imported:
    imported = Imported()
    for line, fields in _entries(text, _NBIB_LINE, start="PMID", end=None, joiner=" "):
        imported.take(_nbib_entry(fields), f"The entry at line {line}")
    return imported


def _entries(
    text: str, pattern: re.Pattern[str], start: str, end: str | None, joiner: str
) -> Iterator[tuple[int, Fields]]:
    """Each entry's first line and its values by tag. A line without a tag continues the one before."""
    entries: list[tuple[int, list[tuple[str, list[str]]]]] = []
    values: list[tuple[str, list[str]]] | None = None
    for number, line in enumerate(text.split("\n"), 1):
        if not (match := pattern.match(line)):
            if values and line.strip():
                values[-1][1].append(line.strip())
            continue
        *tags, value = match.groups()
        tag = next(filter(None, tags)).upper()
        if tag == start or (values is None and entries and tag != end):
            values = []
            entries.append((number, values))
        if values is not None:
            values.append((tag, [value.strip()]))
        if tag == end:
            values = None
    for number, pairs in entries:
        fields: Fields = defaultdict(list)
        for tag, lines in pairs:
            fields[tag].append(joiner.join(lines).strip())
        yield number, fields


def _first(fields: Fields, *tags: str) -> str:
    return next((value for tag in tags for value in fields[tag] if value), "")


def _ris_entry(fields: Fields) -> Entry:
    # An accession number is a PMID only if the entry came from PubMed.
    from_pubmed = _FROM_PUBMED.search(" ".join(fields["DB"] + fields["DP"]))
    abstract = "\n".join(fields["AB"]) or _first(fields, "N2")
    return Entry(
        title=_first(fields, "TI", "T1", "CT", "BT"),
        # A line break inside a sentence is only wrapping.
        abstract=re.sub(r"(?<![.:?!])\n", " ", abstract),
        authors=[name for value in fields["AU"] + fields["A1"] for name in value.splitlines()],
        journal=_first(fields, "JF", "T2", "JO", "JA", "J2"),
        date=_first(fields, "PY", "Y1", "DA"),
        doi=_first(fields, "DO"),
        pmid=_first(fields, "AN") if from_pubmed else "",
        pmcid=next((value for value in fields["C2"] if value.startswith("PMC")), ""),
        links=[link for value in fields["UR"] + fields["L2"] for link in value.split()],
        notes=fields["N1"] + fields["M1"] + fields["M2"] + fields["AN"],
        types=[kind.strip() for value in fields["M3"] for kind in value.split(";") if kind.strip()],
    )


def _nbib_entry(fields: Fields) -> Entry:
    registrations = re.findall(r"NCT\d{8}", " ".join(fields["SI"]))
    return Entry(
        title=_first(fields, "TI", "BTI", "TT"),
        abstract=_first(fields, "AB"),
        authors=fields["AU"] or fields["FAU"] or fields["CN"],
        journal=_first(fields, "TA", "JT"),
        date=_first(fields, "DP"),
        doi=next((value for value in fields["LID"] + fields["AID"] if value.endswith("[doi]")), ""),
        pmid=_first(fields, "PMID"),
        pmcid=_first(fields, "PMC"),
        types=fields["PT"],
        mesh=[heading.partition("/")[0].lstrip("*") for heading in fields["MH"]],
        same_study=[f"nct:{number}" for number in registrations],
        standing="retracted" if fields["RIN"] else "concern" if fields["ECI"] else "unchecked",
    )
