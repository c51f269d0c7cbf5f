"""An entry of any bibliographic file, and the record that it becomes."""

import hashlib
import re
import unicodedata
from dataclasses import dataclass, field
from urllib.parse import unquote

from deepboner.research.evidence.records import Record, Standing
from deepboner.research.report.wording import INVENTED_TAG

LONGEST_ENTRY = 200_000

_DOI = re.compile(r"\b10\.\d{4,9}/[^\s\"]{1,200}")
_YEAR = re.compile(r"(?<!\d)(?:1[6-9]|20)\d\d")
_PUBMED_LINK = re.compile(r"(?:pubmed\.ncbi\.nlm\.nih\.gov|ncbi\.nlm\.nih\.gov/pubmed)/(\d{1,9})\b")
# Only at the start of a line: further along, a note may be naming a comment or an erratum.
_PMID_NOTE = re.compile(r"^PMID ?:? ?(\d{1,9})\b", re.MULTILINE | re.IGNORECASE)
_STYLE_TAG = re.compile(r"</?(?:i|b|em|strong|sub|sup|span|p)(?: [a-z]+=\"[^\"<>]{0,80}\")?>")
_SECTION_LABEL = re.compile(r"(?<=[.)]) (?=[A-Z]{3}[A-Z ,/&]{0,40}: )")
_PREPRINT_SERVER = re.compile(r"rxiv|research square|res sq|preprint", re.IGNORECASE)
_STANDINGS: dict[Standing, re.Pattern[str]] = {
    "notice": re.compile(r"retraction (?:of publication|notice|note)|\[?retraction:", re.IGNORECASE),
    "retracted": re.compile(r"retracted publication|\[?retracted(?: article)?[:\]]", re.IGNORECASE),
}


class UnreadableFile(Exception):
    """Nothing could be taken from a file. The message says why, and what to do."""


@dataclass
class Imported:
    records: list[Record] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)
    """One sentence for each entry that was left out, or kept in part."""

    def take(self, entry: "Entry", where: str) -> None:
        if not tidy(entry.title):
            self.problems.append(f"{where} has no title, and was left out.")
        elif entry.title.lstrip().startswith(INVENTED_TAG):
            self.problems.append(f"{where} is one of the demo’s invented records, and was left out.")
        elif len(entry.title) + len(entry.abstract) > LONGEST_ENTRY:
            self.problems.append(f"{where} has over {LONGEST_ENTRY:,} characters, and was left out.")
        else:
            self.records.append(entry.record())


@dataclass
class Entry:
    """Fields as the file spells them."""

    title: str
    abstract: str = ""
    authors: list[str] = field(default_factory=list)
    journal: str = ""
    date: str = ""
    doi: str = ""
    pmid: str = ""
    pmcid: str = ""
    links: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    types: list[str] = field(default_factory=list)
    mesh: list[str] = field(default_factory=list)
    same_study: list[str] = field(default_factory=list)
    standing: Standing = "unchecked"
    """Never "clean": a file knows nothing of what was retracted after it was saved."""

    def record(self) -> Record:
        title, pmid = tidy(self.title), self._pmid()
        doi = find_doi(" ".join([self.doi, *(unquote(link) for link in self.links if "doi.org/" in link)]))
        year = int(found[0]) if (found := _YEAR.search(self.date)) else None
        links = [link for link in self.links if link.startswith(("https://", "http://"))]
        abstract = (_SECTION_LABEL.sub("\n", tidy(line)) for line in self.abstract.splitlines())
        is_preprint = _PREPRINT_SERVER.search(" ".join([self.journal, *self.types]))
        return Record(
            id=f"pmid:{pmid}" if pmid else library_id(doi or f"{title} {year}"),
            kind="preprint" if is_preprint else "paper",
            source="library",
            title=title,
            abstract="\n".join(filter(None, abstract)),
            url=f"https://pubmed.ncbi.nlm.nih.gov/{pmid}/"
            if pmid
            else None
            if doi
            else next(iter(links), None),
            authors=list(filter(None, map(_author, self.authors))),
            journal=tidy(self.journal) or None,
            year=year,
            doi=doi,
            pmcid=self.pmcid.upper() or None,
            publication_types=self.types,
            mesh=self.mesh,
            standing=self._standing(title),
            same_study=self.same_study,
        )

    def _pmid(self) -> int | None:
        if re.fullmatch(r"[0-9]{1,9}", self.pmid):
            return int(self.pmid)
        found = _PUBMED_LINK.search(" ".join(self.links)) or _PMID_NOTE.search("\n".join(self.notes))
        return int(found[1]) if found else None

    def _standing(self, title: str) -> Standing:
        texts = [title, *self.types, *(line for note in self.notes for line in note.splitlines())]
        marked = (standing for standing, sign in _STANDINGS.items() if any(map(sign.match, texts)))
        return next(marked, self.standing)


def library_id(identity: str) -> str:
    """The same whatever the letter case, spacing and punctuation."""
    words = re.findall(r"[^\W_]+", identity.casefold())
    return f"lib:{hashlib.sha256(' '.join(words).encode()).hexdigest()[:12]}"


def find_doi(text: str) -> str | None:
    if not (found := _DOI.search(text)):
        return None
    doi = found[0].rstrip(".,;]").lower()
    return doi.rstrip(")") if doi.count(")") > doi.count("(") else doi


def tidy(text: str) -> str:
    """One line, without control characters or the italics that Zotero writes as HTML."""
    plain = re.sub(r"[\x00-\x1f\x7f]", " ", _STYLE_TAG.sub("", text))
    return unicodedata.normalize("NFC", " ".join(plain.split()))


def _author(name: str) -> str:
    """In PubMed's form: "Lee, Jae-Kyung" as "Lee JK". A group's name stays as it is."""
    surname, _, given = tidy(name).partition(",")
    words = re.findall(r"[^\W\d_]+", given.partition(",")[0])
    initials = "".join(word if word.isupper() and len(word) <= 3 else word[0].upper() for word in words)
    return f"{surname.strip()} {initials}".strip()
