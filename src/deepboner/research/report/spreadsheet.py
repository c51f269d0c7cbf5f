"""CSV that a spreadsheet opens as it was written."""

import csv
import io
from collections.abc import Iterable, Sequence

Value = str | int | float | None


def csv_file(header: Sequence[str], rows: Iterable[Sequence[Value]]) -> bytes:
    text = io.StringIO()
    # Quoting all text keeps a cell whole where the spreadsheet splits at semicolons too.
    writer = csv.writer(text, quoting=csv.QUOTE_NONNUMERIC)
    writer.writerow(header)
    writer.writerows(map(_inert, row) for row in rows)
    # Without the byte-order mark, Excel garbles Greek letters.
    return text.getvalue().encode("utf-8-sig")


def _inert(value: Value) -> Value:
    """A leading apostrophe keeps a spreadsheet from running text as a formula."""
    return (
        f"'{value}" if isinstance(value, str) and value.lstrip().startswith(("=", "+", "-", "@")) else value
    )
