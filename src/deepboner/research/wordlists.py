"""Word lists, kept as text files beside the code that uses them."""

from pathlib import Path


def rows(module_file: str, name: str) -> list[list[str]]:
    """Return each line's cells, which `|` separates. Blank lines and `#` comments are skipped."""
    lines = Path(module_file).with_name(name).read_text(encoding="utf-8").splitlines()
    return [[cell.strip() for cell in line.split("|")] for line in lines if line.strip() and line[0] != "#"]
