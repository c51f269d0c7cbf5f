"""A paper or manuscript as a PDF."""

import re
import threading
import unicodedata
from contextlib import closing
from pathlib import PurePath

import pypdfium2

from deepboner.research.evidence.records import Record
from deepboner.research.library.entries import Entry, Imported, UnreadableFile, find_doi, library_id, tidy

MOST_PAGES = 1000
LONGEST_TEXT = 3_000_000

# PDFium must never be entered by two threads, even for different documents.
_PDFIUM = threading.Lock()
_HEADING = re.compile(
    r"(?:\d{1,2}\.?\s{1,3})?(abstract|summary|introduction|background"
    r"|(?:materials and |patients and )?methods|results(?: and discussion)?|findings|discussion"
    r"|conclusions?|key ?words|acknowledge?ments?|references|bibliography)\s{0,3}(?:[:.—]\s{0,3}(.*))?",
    re.IGNORECASE,
)
_PLACEHOLDER_TITLE = re.compile(
    r"^(?:microsoft|untitled|doi)|\.(?:docx?|pdf|dvi|tex|indd|qxd)$", re.IGNORECASE
)
_DATED = re.compile(
    r"(?:©|copyright|published|accepted|posted)[^\n]{0,40}?\b((?:19|20)\d\d)\b", re.IGNORECASE
)
_LONGEST_ABSTRACT = 5000


def read_pdf(name: str, content: bytes) -> Imported:
    try:
        with _PDFIUM, closing(pypdfium2.PdfDocument(content)) as document:
            pages = _pages(document)
            stated = tidy(document.get_metadata_value("Title"))
            subject = document.get_metadata_value("Subject")
            largest = _largest_text(document)
    except pypdfium2.PdfiumError as error:
        if "password" in str(error).lower():
            raise UnreadableFile("It is locked with a password. Save a copy without one.") from error
        raise UnreadableFile("It is a damaged PDF. Download or export it again.") from error
    if not any(map(str.strip, pages)):
        raise UnreadableFile("It has no text, as with a scanned page. Run OCR on it first.")
    titles = (title for title in (stated, largest) if _could_be_title(title))
    record = _record(next(titles, PurePath(name).stem or "Untitled"), subject, pages)
    blank = sum(not page.strip() for page in pages)
    return Imported([record], [f"{blank} of its {len(pages)} pages have no text to read."] if blank else [])


def _record(title: str, subject: str, pages: list[str]) -> Record:
    abstract, body = _abstract_and_body(_sections("\n".join(pages)))
    # Past the front matter, a DOI is another paper's.
    front = re.split(r"\n(?:\d\.? )?(?:references|bibliography)\b", pages[0], flags=re.IGNORECASE)[0]
    dois = {find_doi(word) for word in front.replace("/\n", "/").split()} - {None}
    dated = _DATED.search(front)
    doi = find_doi(subject) or (dois.pop() if len(dois) == 1 else None)
    record = Entry(title=title, abstract=abstract, date=dated[1] if dated else "", doi=doi or "").record()
    return record.model_copy(update={"id": library_id(" ".join(pages)), "full_text": body, "private": True})


def _pages(document: pypdfium2.PdfDocument) -> list[str]:
    if len(document) > MOST_PAGES:
        raise UnreadableFile(f"It has {len(document):,} pages, and the limit is {MOST_PAGES:,}. Split it.")
    pages: list[str] = []
    length = 0
    for page in document:
        with closing(page), closing(page.get_textpage()) as text:
            length += text.count_chars()
            if length > LONGEST_TEXT:
                raise UnreadableFile(f"It has over {LONGEST_TEXT:,} characters of text. Split it.")
            pages.append(_plain(text.get_text_range()))
    return pages


def _plain(text: str) -> str:
    """Join hyphenated words, which PDFium marks, and spell out ligatures such as "ﬁ"."""
    text = re.sub("[\x02\ufffe\u00ad]", "", text).replace("\r\n", "\n")
    return re.sub("[\ufb00-\ufb06]", lambda ligature: unicodedata.normalize("NFKC", ligature[0]), text)


def _largest_text(document: pypdfium2.PdfDocument) -> str:
    """The first run of words in the first page's largest type."""
    with closing(document[0]) as page, closing(page.get_textpage()) as text:
        runs: list[tuple[float, list[str]]] = []
        for index in range(min(text.count_chars(), 3000)):
            character = text.get_text_range(index, 1)
            _, bottom, _, top = text.get_charbox(index, loose=True)
            if character.isalnum() and (not runs or abs(top - bottom - runs[-1][0]) > 1):
                runs.append((top - bottom, []))
            if runs:
                runs[-1][1].append(character)
    titles = [(size, title) for size, run in runs if _could_be_title(title := tidy(_plain("".join(run))))]
    return max(titles, key=lambda pair: round(pair[0]), default=(0, ""))[1]


def _could_be_title(text: str) -> bool:
    return 3 <= len(text.split()) <= 50 and not _PLACEHOLDER_TITLE.search(text)


def _sections(text: str) -> list[tuple[str, str]]:
    """Each heading in capitals, with its text as one line. What comes before the first has none."""
    sections: list[tuple[str, list[str]]] = [("", [])]
    for line in text.splitlines():
        heading = _HEADING.fullmatch(line.strip())
        if heading and heading[1][0].isupper():
            sections.append((heading[1].upper(), [heading[2] or ""]))
        else:
            sections[-1][1].append(line)
    return [(label, tidy(" ".join(lines))) for label, lines in sections]


def _abstract_and_body(sections: list[tuple[str, str]]) -> tuple[str, str]:
    """References are left out, since their titles would read as this paper's findings."""
    abstract: list[str] = []
    body: list[str] = []
    seen: set[str] = set()
    in_abstract = False
    for label, text in sections:
        if label in ("REFERENCES", "BIBLIOGRAPHY", "KEYWORDS", "KEY WORDS") or label.startswith("ACKNOWL"):
            in_abstract = False
            continue
        opens = label in ("ABSTRACT", "SUMMARY") and seen <= {""}
        ends = label in seen or (label == "INTRODUCTION" and bool(abstract))
        fits = sum(map(len, abstract)) + len(text) <= _LONGEST_ABSTRACT
        in_abstract = (opens or (in_abstract and not ends)) and fits
        seen.add(label)
        if text:
            (abstract if in_abstract else body).append(f"{label}: {text}" if label and not opens else text)
    return "\n".join(abstract), "\n".join(body)
