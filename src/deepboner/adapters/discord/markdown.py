"""Prose as Discord's Markdown, in which every span's text stays literal."""

import re

from deepboner.adapters.splitting import link_target, pack, split_block, units
from deepboner.research.prose import Block, Span

_PREFIXES = {"bullet": "- ", "quote": "> ", "note": "-# "}
_MARKS = {"plain": "", "bold": "**", "italic": "*", "code": "`"}
_PREFIX_ROOM = len("-# \\")
# An address in plain text is escaped too: inside a link that Discord made itself, backslashes would show.
_INLINE = re.compile(r"[\\*_~`|\[\]@]|<(?![\d\s=.])|:(?=//|\w{1,40}:)")
_LINE_START = re.compile(r"\A(\s*)([#>+-])|\A(\s*\d+)([.)])(?=\s|\Z)")
_INVISIBLE = "\u200b"


def title(block: Block) -> str:
    return _escape_start(_escape(" ".join(block.text.split())))


def pages(blocks: list[Block], limit: int) -> list[str]:
    """The prose in texts of at most `limit` units, each of which is whole Markdown."""
    pieces = [piece for block in blocks for piece in split_block(block, _size, limit - 2 * _PREFIX_ROOM)]
    lines = [("\n" if piece.kind == "heading" else "") + _line(piece) for piece in pieces]
    return ["\n".join(run).strip() for run in pack(lines, lambda line: units(line) + 1, limit)]


def _size(span: Span) -> int:
    """The most that it takes in any kind of block."""
    widest = max(units(_span(span, in_heading)) for in_heading in (False, True))
    return widest + _PREFIX_ROOM * span.text.count("\n") + len(_INVISIBLE)


def _line(piece: Block) -> str:
    text = ""
    for span in piece.spans:
        marked = _span(span, piece.kind == "heading")
        # Touching marks would read as one longer mark.
        touches = marked[:1] in "*`" and text.endswith(marked[:1])
        text += (_INVISIBLE if touches else "") + marked
    prefix = _PREFIXES.get(piece.kind, "")
    following = "  " if piece.kind == "bullet" else prefix
    lines = [_escape_start(line) for line in text.strip().split("\n") if line.strip() or not prefix]
    return prefix + f"\n{following}".join(lines)


def _span(span: Span, in_heading: bool) -> str:
    style = "bold" if in_heading and span.style != "code" else span.style
    if (url := link_target(span)) and span.text.strip():
        return _around(span.text.replace("\n", " "), style, f"[{{}}]({url})")
    return "\n".join(_around(line, style, "{}") for line in span.text.split("\n"))


def _around(text: str, style: str, frame: str) -> str:
    """Marks count only when they touch the words, so the spaces stay outside."""
    words = text.strip()
    if not words:
        return text
    before, _, after = text.partition(words)
    if style == "code" and frame == "{}" and not re.search(r"[`\\]", words):
        return f"{before}`{words}`{after}"
    mark = "" if style == "code" else _MARKS[style]
    return f"{before}{mark}{frame.format(_escape(words))}{mark}{after}"


def _escape(text: str) -> str:
    return _INLINE.sub(r"\\\g<0>", text)


def _escape_start(line: str) -> str:
    return _LINE_START.sub(r"\1\3\\\2\4", line)
