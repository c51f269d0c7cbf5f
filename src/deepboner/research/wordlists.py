"""Word lists, kept as text files beside the code that uses them."""

from functools import cache
from pathlib import Path


def rows(module_file: str, name: str) -> list[list[str]]:
    """Return each line's cells, which `|` separates. Blank lines and `#` comments are skipped."""
    lines = Path(module_file).with_name(name).read_text(encoding="utf-8").splitlines()
    return [[cell.strip() for cell in line.split("|")] for line in lines if line.strip() and line[0] != "#"]


@cache
def words(module_file: str, name: str) -> frozenset[str]:
    """Return every word of a list that is plain words."""
    return frozenset(word for row in rows(module_file, name) for cell in row for word in cell.split())
