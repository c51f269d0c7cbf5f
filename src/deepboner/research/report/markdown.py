"""Blocks and documents as Markdown, in which text stays text."""

import re
from collections.abc import Sequence
from urllib.parse import quote

from deepboner.research.prose import Block, Span, bold, note, paragraph
from deepboner.research.report.document import (
    Badge,
    Cell,
    Column,
    Document,
    Map,
    Panel,
    Part,
    References,
    Section,
    Table,
)

# Only what could be read as markup is escaped, since many people read the file raw: "p<0.05" stays as it is.
_MARKUP = re.compile(r"[\\`*_\[\]|~$@#]|<(?![ =.\d])|&(?![ ])|!$|:(?=//)|(?<=www)\.", re.IGNORECASE)
_LINE_START = re.compile(r"^(\d+(?=[.)](?: |$))|(?=[-+>]))")
_CONTROLS = re.compile(r"[\x00-\x20\x7f-\x9f\u2028\u2029]+")


def markdown(parts: Sequence[Part]) -> str:
    """Render blocks, or any other parts of a document."""
    pieces = []
    previous = None
    for part in parts:
        pieces += ["\n" if previous == part.kind == "bullet" else "\n\n", _part(part)]
        previous = part.kind
    return "".join(pieces[1:])


def markdown_document(document: Document) -> str:
    opening = [paragraph(bold(document.banner))] if document.banner else []
    opening.append(note(" · ".join(filter(None, [document.label, document.byline]))))
    closing = [note(document.footer)] if document.footer else []
    return f"# {_escape(document.title)}\n\n{markdown([*opening, *document.parts, *closing])}\n"


def _part(part: Part) -> str:
    match part:
        case Section():
            badge = f" · {part.badge.text}" if part.badge else ""
            return f"{'#' * (part.level + 1)} {_escape(part.title + badge)}"
        case Panel():
            return markdown(part.blocks)
        case Table():
            return _table(part)
        case Map():
            return markdown([_as_table(part), *([note(part.caption)] if part.caption else [])])
        case References():
            return "\n".join(f"{number}. {_line(entry)}" for number, entry in enumerate(part.entries, 1))
        case Block():
            prefix = {"heading": "### ", "bullet": "- ", "quote": "> "}.get(part.kind, "")
            return prefix + _line(part.spans)


def _table(table: Table) -> str:
    rows = [
        [_escape(column.title) for column in table.columns],
        ["--:" if column.numeric else "---" for column in table.columns],
        *([_cell(cell) for cell in row] for row in table.rows),
    ]
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)


def _as_table(chart: Map) -> Table:
    def counted(counts: list[int]) -> str:
        pairs = zip(counts, chart.symbols, strict=True)
        return ", ".join(f"{number} {symbol.meaning}" for number, symbol in pairs if number)

    return Table(
        columns=[Column(title=title) for title in ("", "", *chart.columns)],
        rows=[[row.name, row.badge, *map(counted, row.counts)] for row in chart.rows],
    )


def _cell(cell: Cell) -> str:
    if isinstance(cell, list):
        return "".join(_span(span, in_table=True) for span in cell).strip()
    return _escape(cell.text if isinstance(cell, Badge) else cell)


def _line(spans: list[Span]) -> str:
    return _LINE_START.sub(r"\1\\", "".join(map(_span, spans)).strip())


def _span(span: Span, in_table: bool = False) -> str:
    text = _CONTROLS.sub(" ", span.text)
    if not (core := text.strip()):
        return text
    before, _, after = text.partition(core)
    if span.style == "code":
        core = _code(core.replace("|", r"\|") if in_table else core)
    else:
        mark = {"bold": "**", "italic": "*"}.get(span.style, "")
        core = f"{mark}{_escape(core)}{mark}"
    if span.url and span.url.startswith(("https://", "http://")):
        core = f"[{core}]({quote(span.url, safe=':/?#&=%+,;@~')})"
    return before + core + after


def _code(text: str) -> str:
    fence = "`" * (max(map(len, re.findall("`+", text)), default=0) + 1)
    return f"{fence} {text} {fence}" if "`" in text else f"`{text}`"


def _escape(text: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", _CONTROLS.sub(" ", text))
