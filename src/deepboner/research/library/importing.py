"""From a file that someone exported or attached to its records."""

from deepboner.research.decoding import decode
from deepboner.research.library.bibtex import BIBTEX_START, read_bibtex
from deepboner.research.library.entries import Imported, UnreadableFile
from deepboner.research.library.pdf import read_pdf
from deepboner.research.library.pubmed_xml import read_pubmed_xml
from deepboner.research.library.tagged import NBIB_START, RIS_START, read_nbib, read_ris

LARGEST_FILE = 250_000_000

_FORMATS = "RIS, PubMed’s .nbib or XML, BibTeX or PDF"


def read_file(name: str, content: bytes) -> Imported:
    """Return at least one record, or raise `UnreadableFile`. This is CPU work: call it off the event loop.

    The content decides the format, since EndNote saves RIS, and PubMed its own format, as .txt.
    """
    if len(content) > LARGEST_FILE:
        raise UnreadableFile(f"It is larger than {LARGEST_FILE // 10**6} MB. Export it in parts.")
    imported = read_pdf(name, content) if b"%PDF-" in content[:1024] else _read_text(content)
    if not imported.records:
        raise UnreadableFile(" ".join(["It holds no usable entry.", *imported.problems[:3]]))
    return imported


def _read_text(content: bytes) -> Imported:
    if not content.strip():
        raise UnreadableFile("It is empty.")
    text = decode(content).replace("\r\n", "\n").replace("\r", "\n").lstrip("\ufeff")
    if text.lstrip().startswith("<") and "<Pubmed" in text[:4000]:
        return read_pubmed_xml(text)
    readers = {NBIB_START: read_nbib, RIS_START: read_ris, BIBTEX_START: read_bibtex}
    starts = {found.start(): read for start, read in readers.items() if (found := start.search(text))}
    if not starts:
        raise UnreadableFile(f"It is not {_FORMATS}. In Zotero or EndNote, export as RIS.")
    return starts[min(starts)](text)
