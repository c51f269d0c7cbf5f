"""A term list saved from a spreadsheet, with present and absent marked as people mark them."""

import csv
import io
import json
import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import NamedTuple

from deepboner.research.genetics.errors import CaseError
from deepboner.research.genetics.inputs.ids import ids_in

_ROWS_ABOVE_HEADER = 20
_MOST_COLUMNS = 100


class Entry(NamedTuple):
    row: int
    text: str
    """Ids, or else the name of a finding."""
    present: bool | None
    """None when the row says that it is not known."""


@dataclass
class _Layout:
    terms: list[int]
    marks: dict[int, bool]
    """Each column of marks, and whether a yes in it means present."""
    lists: dict[int, bool]
    """Columns that are headed present or absent and hold the terms themselves."""


def read_table(text: str) -> list[Entry] | None:
    """None for text that is not a table, such as prose or a plain list."""
    for separator in "\t;,|":
        try:
            cells = list(
                csv.reader(io.StringIO(text, newline=None), delimiter=separator, skipinitialspace=True)
            )
        except csv.Error:
            continue
        rows = {
            n: [c.strip() for c in row] for n, row in enumerate(cells, 1) if re.search(r"\w", "".join(row))
        }
        if (entries := _with_header(rows) or _across(rows) or _without_header(rows)) is not None:
            return entries
    return None


def _with_header(rows: dict[int, list[str]]) -> list[Entry] | None:
    for number, header in list(rows.items())[:_ROWS_ABOVE_HEADER]:
        if ids_in(" ".join(header)):
            return None
        kinds = [_kind(cell) for cell in header]
        body = {n: row for n, row in rows.items() if n > number and row != header}
        if sum(map(bool, header)) < 2 or not any(kinds) or not any(len(row) > 1 for row in body.values()):
            continue
        columns = [
            [_cell(row, place) for row in body.values()] for place in range(min(len(header), _MOST_COLUMNS))
        ]
        layout = _layout(header, kinds, columns)
        if len(layout.lists) > 1 or (layout.terms and (layout.marks or _holds_ids(columns[layout.terms[0]]))):
            _require_one_patient(header, columns)
            _require_named_marks(layout, columns)
            return [entry for n, row in body.items() for entry in _entries(n, row, layout)]
    return None


def _layout(header: list[str], kinds: list[str | None], columns: list[list[str]]) -> _Layout:
    layout = _Layout([], {}, {})
    for place, (kind, cells) in enumerate(zip(kinds, columns, strict=False)):
        if kind in ("present", "absent"):
            is_list = _holds_ids(cells) or ("term" not in kinds and not any(map(_mark, cells)) and any(cells))
            if is_list or any(cells):
                (layout.lists if is_list else layout.marks)[place] = kind == "present"
        elif _holds_ids(cells) or (
            re.match("(?i)hpo?(?![a-z])", header[place]) and any(map(str.isdecimal, cells))
        ):
            layout.terms.insert(0, place)
        elif kind == "term":
            layout.terms.append(place)
    return layout


def _entries(number: int, row: list[str], layout: _Layout) -> Iterator[Entry]:
    for place, present in layout.lists.items():
        if cell := _cell(row, place):
            yield Entry(number, cell, present)
    if layout.lists:
        return
    cells = [cell for place in layout.terms if (cell := _cell(row, place))]
    if cells:
        # A spreadsheet drops the leading zeros of a bare number.
        text = f"HP:{cells[0]}" if cells[0].isdecimal() else cells[0]
        yield Entry(number, text, _presence(number, row, layout.marks))


def _presence(number: int, row: list[str], marks: dict[int, bool]) -> bool | None:
    said: set[bool] = set()
    denied: set[bool] = set()
    for place, yes_is_present in marks.items():
        cell = _cell(row, place)
        mark = {"+": "yes", "-": "no"}.get(cell) or _mark(cell)
        if cell and not mark:
            raise CaseError(
                f"Row {number}, column {place + 1} of the term list is not understood. "
                "Write present, absent or unknown."
            )
        if mark == "unknown":
            return None
        if mark == "no":
            denied.add(not yes_is_present)
        elif mark:
            said.add(yes_is_present if mark == "yes" else mark == "present")
    if len(said) > 1:
        raise CaseError(f"Row {number} of the term list is marked both present and absent.")
    if len(answers := said or denied) == 1:
        return answers.pop()
    # An empty cell means present where only absences are marked, and not known where presence is.
    return None if any(marks.values()) else True


def _across(rows: dict[int, list[str]]) -> list[Entry] | None:
    """A row of ids over a row of marks."""
    listed = list(rows.values())
    for start, header in enumerate(listed[:_ROWS_ABOVE_HEADER]):
        places = [place for place, cell in enumerate(header) if ids_in(cell)]
        below = listed[start + 1 :]
        if len(places) > 1 and below and any(_mark(_cell(below[0], place)) for place in places):
            if len(below) > 1:
                raise CaseError("The term list has rows for several patients. Send one patient at a time.")
            return [Entry(start + 1, header[p], _presence(start + 2, below[0], {p: True})) for p in places]
    return None


def _without_header(rows: dict[int, list[str]]) -> list[Entry] | None:
    body = {number: row for number, row in rows.items() if len(row) > 1}
    for place in range(min(10, max(map(len, body.values()), default=0))):
        cells = [cell for row in body.values() if (cell := _cell(row, place))]
        if (
            cells
            and all(map(_mark, cells))
            and all(sum(bool(ids_in(c)) for c in r) == 1 for r in body.values())
        ):
            only_absences = all(_mark(cell) in ("absent", "no") for cell in cells)
            return [
                Entry(
                    n, ids, True if only_absences and not _cell(r, place) else _presence(n, r, {place: True})
                )
                for n, r in rows.items()
                if (ids := " ".join(ids_in(" ".join(r))))
            ]
    return None


def _require_one_patient(header: list[str], columns: list[list[str]]) -> None:
    for title, cells in zip(header, columns, strict=False):
        if " ".join(_words(title)) in _vocabulary()["patient column"] and len(set(cells) - {""}) > 1:
            raise CaseError("The term list has rows for several patients. Send one patient at a time.")


def _require_named_marks(layout: _Layout, columns: list[list[str]]) -> None:
    """Ignoring a column of yes and no would read absent findings as present."""
    if layout.marks or layout.lists:
        return
    unnamed = {
        place: marks
        for place, cells in enumerate(columns)
        if None not in (marks := {_mark(cell) for cell in cells if cell}) and marks & {"no", "absent"}
    }
    if len(unnamed) == 1 and "no" not in next(iter(unnamed.values())):
        layout.marks = dict.fromkeys(unnamed, True)
    elif unnamed:
        raise CaseError(
            f"Column {min(unnamed) + 1} of the term list may say which findings are there. "
            "Head one column Present or Excluded, or remove it."
        )


def _kind(title: str) -> str | None:
    words = _words(title)
    kinds = [kind for kind in ("absent", "present", "term") if set(words) & _vocabulary()[f"{kind} column"]]
    if len(words) > 4 or not kinds:
        return None
    # "Present/absent" asks whether it is present, while "Not present" asks whether it is absent.
    return "present" if "present" in kinds and words[0] in _vocabulary()["present column"] else kinds[0]


def _mark(cell: str) -> str | None:
    marks = ("present", "absent", "yes", "no", "unknown")
    word = unicodedata.normalize("NFKC", cell).lower().replace("_", " ").rstrip(".")
    return next((mark for mark in marks if word in _vocabulary()[mark]), None)


def _holds_ids(cells: list[str]) -> bool:
    return any(map(ids_in, filter(None, cells)))


def _words(title: str) -> list[str]:
    return re.findall("[a-z]+", re.sub("(?<=[a-z])(?=[A-Z])", " ", title).lower())


def _cell(row: list[str], place: int) -> str:
    return row[place] if place < len(row) else ""


@cache
def _vocabulary() -> dict[str, frozenset[str]]:
    listed = json.loads(Path(__file__).with_name("columns.json").read_text(encoding="utf-8"))
    return {name: frozenset(words) for name, words in listed.items()}
