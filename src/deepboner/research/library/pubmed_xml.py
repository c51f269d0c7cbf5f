"""PubMed's XML, as saved to a file."""

import re

from deepboner.research.evidence.records import Record
from deepboner.research.library.entries import Imported, UnreadableFile
from deepboner.research.sources import pubmed_xml
from deepboner.research.sources.failure import SourceError

_DECLARATION = re.compile(r"\A\s*<\?xml[^>]{0,200}>")


def read_pubmed_xml(text: str) -> Imported:
    try:
        # The declaration may name an encoding that the text no longer has.
        found = pubmed_xml.read_pubmed_xml(_DECLARATION.sub("", text).encode())
    except SourceError as error:
        raise UnreadableFile(f"It cannot be read as PubMed’s XML: {error}.") from error
    problems = [f"{entry.capitalize()} is broken, and was left out." for entry in found.broken]
    return Imported([_as_saved(record) for record in found.records], problems)


def _as_saved(record: Record) -> Record:
    """A paper that was clean when the file was saved may have been retracted since."""
    standing = "unchecked" if record.standing == "clean" else record.standing
    return record.model_copy(update={"source": "library", "standing": standing})
