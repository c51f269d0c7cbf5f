"""A document that belongs to no format. Markdown and PDF are two renderings of it."""

from typing import Literal

from pydantic import BaseModel

from deepboner.research.prose import Block, Span

Tone = Literal["good", "fair", "doubtful", "bad", "neutral"]
Shape = Literal["up", "down", "dot", "ring", "square"]


class Badge(BaseModel):
    """A word that the eye should find first, such as a grade."""

    kind: Literal["badge"] = "badge"
    text: str
    tone: Tone = "neutral"


class Section(BaseModel):
    """A heading. Everything up to the next one belongs to it."""

    kind: Literal["section"] = "section"
    title: str
    level: Literal[1, 2, 3] = 1
    badge: Badge | None = None


class Panel(BaseModel):
    """Text that is set off from the page: the answer, or a warning."""

    kind: Literal["panel"] = "panel"
    blocks: list[Block]
    tone: Tone = "neutral"


class Column(BaseModel):
    title: str
    width: float | None = None
    """Its share of the width that is left by the columns without one, which fit their content."""
    numeric: bool = False


Cell = str | Badge | list[Span]


class Table(BaseModel):
    kind: Literal["table"] = "table"
    columns: list[Column]
    rows: list[list[Cell]]


class Symbol(BaseModel):
    meaning: str
    shape: Shape
    tone: Tone


class MapRow(BaseModel):
    name: str
    badge: Badge
    counts: list[list[int]]
    """For each column, how many there are of each symbol."""


class Map(BaseModel):
    """Rows against columns, with symbols counted in each cell."""

    kind: Literal["map"] = "map"
    columns: list[str]
    symbols: list[Symbol]
    rows: list[MapRow]
    caption: str = ""


class References(BaseModel):
    kind: Literal["references"] = "references"
    entries: list[list[Span]]


Part = Block | Section | Panel | Table | Map | References


class Document(BaseModel):
    title: str
    label: str
    """What kind of document it is, shown above the title."""
    byline: str = ""
    banner: str = ""
    """A warning that stands on every page."""
    footer: str = ""
    parts: list[Part]


def table(columns: list[Column], rows: list[list[Cell]]) -> list[Part]:
    """No table at all when there are no rows."""
    return [Table(columns=columns, rows=rows)] if rows else []


def section(title: str, parts: list[Part], level: Literal[1, 2, 3] = 1) -> list[Part]:
    """No heading when there is nothing under it."""
    return [Section(title=title, level=level), *parts] if parts else []
