"""Blocks as text in a terminal. Nothing in them is read as markup or as a control code."""

import re
from urllib.parse import quote

from rich.console import Console
from rich.padding import Padding
from rich.style import Style
from rich.table import Table
from rich.text import Text

from deepboner.research.prose import Block, Span

# Control codes, and the marks that reverse the direction of text.
_CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
_SPAN_STYLES = {"plain": "none", "bold": "bold", "italic": "italic", "code": "cyan"}
_BLOCK_STYLES = {"heading": "bold underline", "quote": "italic", "note": "dim"}


def console(*, stderr: bool = False) -> Console:
    return Console(stderr=stderr, markup=False, emoji=False, highlight=False)


def printable(text: str) -> str:
    return _CONTROLS.sub("", text)


def show(screen: Console, blocks: list[Block]) -> None:
    for block in blocks:
        text = Text(style=_BLOCK_STYLES.get(block.kind, "none"))
        for span in block.spans:
            _append(text, span, spell_links=not screen.is_terminal)
        if not screen.is_terminal:
            screen.print(Text({"bullet": "- ", "quote": "> "}.get(block.kind, "")) + text, soft_wrap=True)
        elif block.kind == "bullet":
            hanging = Table.grid(padding=(0, 1))
            hanging.add_column()
            hanging.add_column(overflow="fold")
            hanging.add_row("•", text)
            screen.print(hanging)
        else:
            screen.print(Padding(text, (0, 0, 0, 4 if block.kind == "quote" else 0), expand=False))
    screen.print()


def _append(text: Text, span: Span, *, spell_links: bool) -> None:
    url = quote(span.url, safe="%/:?=&#+,@~") if span.url else None
    text.append(printable(span.text), Style.parse(_SPAN_STYLES[span.style]) + Style(link=url))
    if url and spell_links and span.url != span.text:
        text.append(f" <{url}>")
