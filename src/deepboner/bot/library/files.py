"""The files that an operator names for import."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from deepboner.research.library.entries import Imported, UnreadableFile
from deepboner.research.library.importing import LARGEST_FILE, read_file

_SUFFIXES = (".ris", ".nbib", ".xml", ".bib", ".pdf")


def expand(paths: Iterable[Path]) -> Iterator[Path]:
    """A folder stands for the exports and PDFs anywhere under it, or for itself when it has none."""
    for path in paths:
        inside = sorted(path.rglob("[!.]*")) if path.is_dir() else []
        yield from [file for file in inside if file.suffix.lower() in _SUFFIXES and file.is_file()] or [path]


def read_path(path: Path) -> Imported:
    if path.is_dir():
        raise UnreadableFile(f"It is a folder with no file that ends in {', '.join(_SUFFIXES)}.")
    try:
        with path.open("rb") as file:
            content = file.read(LARGEST_FILE + 1)
    except OSError as error:
        raise UnreadableFile(f"It cannot be opened: {error.strerror}.") from error
    return read_file(path.name, content)
