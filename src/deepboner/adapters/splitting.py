"""Cutting prose to a chat platform's limits, at its seams and never inside a link."""

import re
from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar
from urllib.parse import quote

from deepboner.research.prose import Block, Span

_T = TypeVar("_T")
_SEAMS = ("\n", ". ", "; ", ", ", " ")
_WEB_ADDRESS = re.compile(r"https?://[^\s/]", re.IGNORECASE)


def units(text: str) -> int:
    """Length in UTF-16 units. Neither platform says what it counts, and this is the larger reading."""
    return len(text.encode("utf-16-le", "surrogatepass")) // 2


def clip(text: str, limit: int) -> str:
    if units(text) <= limit:
        return text
    kept = text.encode("utf-16-le", "surrogatepass")[: 2 * (limit - 1)]
    return kept.decode("utf-16-le", "ignore") + "…"


def link_target(span: Span) -> str | None:
    """The span's web address, with no character that could end a link early. DOIs hold `<`, `>` and `)`."""
    if span.url and _WEB_ADDRESS.match(span.url):
        return quote(span.url, safe="%/:?#&=+,;!$'~", errors="replace")
    return None


def split_block(block: Block, size: Callable[[Span], int], limit: int) -> list[Block]:
    """The block as one or more of its kind, the spans of each weighing at most `limit`."""
    spans = [piece for span in block.spans if span.text for piece in _split_span(span, size, limit)]
    blocks = (Block(kind=block.kind, spans=run) for run in pack(spans, size, limit))
    return [block for block in blocks if block.text.strip()]


def pack(items: Iterable[_T], size: Callable[[_T], int], limit: int) -> list[list[_T]]:
    """Consecutive runs of `items`, each as long as `limit` allows."""
    runs: list[list[_T]] = []
    used = 0
    for item in items:
        weight = size(item)
        if not runs or used + weight > limit:
            runs.append([])
            used = 0
        runs[-1].append(item)
        used += weight
    return runs


def _split_span(span: Span, size: Callable[[Span], int], limit: int) -> Iterator[Span]:
    if size(span) <= limit:
        yield span
    elif span.url:
        # Half a link would lead to the wrong page, so one that fits no message leaves only its words.
        yield from _split_span(Span(text=span.text, style=span.style), size, limit)
    else:
        cut = _seam(span.text)
        for half in (span.text[:cut], span.text[cut:]):
            yield from _split_span(Span(text=half, style=span.style), size, limit)


def _seam(text: str) -> int:
    """The best place to cut, in the middle half of the text."""
    quarter = len(text) // 4
    for seam in _SEAMS:
        if (found := text.rfind(seam, quarter, 3 * quarter)) >= 0:
            return found + len(seam)
    return len(text) // 2
