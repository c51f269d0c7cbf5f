"""Formatted text that belongs to no platform. A span's text is literal: whoever renders it escapes it."""

from typing import Literal

from pydantic import BaseModel


class Span(BaseModel):
    text: str
    style: Literal["plain", "bold", "italic", "code"] = "plain"
    url: str | None = None


class Block(BaseModel):
    """One paragraph. A note is small print, and neighbouring bullets form a list."""

    kind: Literal["heading", "paragraph", "bullet", "quote", "note"] = "paragraph"
    spans: list[Span]

    @property
    def text(self) -> str:
        return "".join(span.text for span in self.spans)


def bold(text: str) -> Span:
    return Span(text=text, style="bold")


def italic(text: str) -> Span:
    return Span(text=text, style="italic")


def code(text: str) -> Span:
    return Span(text=text, style="code")


def link(text: str, url: str | None) -> Span:
    return Span(text=text, url=url)


def heading(*parts: str | Span) -> Block:
    return Block(kind="heading", spans=_spans(parts))


def paragraph(*parts: str | Span) -> Block:
    return Block(kind="paragraph", spans=_spans(parts))


def bullet(*parts: str | Span) -> Block:
    return Block(kind="bullet", spans=_spans(parts))


def quote(*parts: str | Span) -> Block:
    return Block(kind="quote", spans=_spans(parts))


def note(*parts: str | Span) -> Block:
    return Block(kind="note", spans=_spans(parts))


def plain_text(blocks: list[Block]) -> str:
    return "\n".join(block.text for block in blocks)


def _spans(parts: tuple[str | Span, ...]) -> list[Span]:
    spans = (Span(text=part) if isinstance(part, str) else part for part in parts)
    return [span for span in spans if span.text]


def listing(items: list[str], conjunction: str = "and") -> str:
    """Join as a sentence would: "a, b and c"."""
    return f"{', '.join(items[:-1])} {conjunction} {items[-1]}" if len(items) > 1 else "".join(items)
