"""Replies as HTML, in which text stays text."""

import re
from html import escape
from itertools import groupby
from pathlib import PurePath

from markdown_it import MarkdownIt

from deepboner.bot.messages import Button, File, Reply
from deepboner.research.prose import Block, Span

_BLOCK_TAGS = {"heading": "h3", "paragraph": "p", "bullet": "li", "quote": "blockquote", "note": "small"}
_STYLE_TAGS = {"bold": "strong", "italic": "em", "code": "code"}
_ELSEWHERE = 'target="_blank" rel="noopener noreferrer"'
_THREAD_LINK = re.compile(r"#[0-9a-f]+")
_SCORE = re.compile(r"(?<=· )(mechanism|clinical) (\d\d?)/10")


def render(reply: Reply, folder: str) -> str:
    """`folder` is the address under which the reply's files are served, each by its position."""
    files = [(file, escape(f"{folder}/{position}")) for position, file in enumerate(reply.files)]
    parts = [
        blocks_html(reply.blocks),
        *(_picture(address) for file, address in files if file.media_type == "image/png"),
        *(_report(file) for file in reply.files if file.name.endswith(".md")),
        _row("files", [_download(file, address) for file, address in files]),
        _row("actions", [_button(button) for button in reply.buttons]),
    ]
    return f'<article class="{"reply result" if reply.card else "reply"}">{"".join(parts)}</article>'


def blocks_html(blocks: list[Block]) -> str:
    pieces = []
    for is_list, group in groupby(blocks, key=lambda block: block.kind == "bullet"):
        inner = "".join(map(_block, group))
        pieces.append(f"<ul>{inner}</ul>" if is_list else inner)
    return "".join(pieces)


def _block(block: Block) -> str:
    tag = _BLOCK_TAGS[block.kind]
    return f"<{tag}>{''.join(map(_span, block.spans))}</{tag}>"


def _span(span: Span) -> str:
    html = _SCORE.sub(
        r'<span class="score">\1 <meter max="10" value="\2" aria-hidden="true"></meter>\2/10</span>',
        escape(span.text),
    )
    if tag := _STYLE_TAGS.get(span.style):
        html = f"<{tag}>{html}</{tag}>"
    if span.url and _is_web_address(span.url):
        return f'<a href="{escape(span.url)}" {_ELSEWHERE}>{html}</a>'
    return f'<a href="/{span.url}">{html}</a>' if _THREAD_LINK.fullmatch(span.url or "") else html


def _is_web_address(url: str) -> bool:
    return url.startswith(("https://", "http://"))


def _picture(address: str) -> str:
    image = f'<img src="{address}" alt="Evidence map. The full report has it as a table.">'
    return f'<a class="map" href="{address}" target="_blank" title="Open at full size">{image}</a>'


def _report(file: File) -> str:
    reader = MarkdownIt("commonmark", {"html": False}).enable("table").disable(["image", "autolink"])
    reader.validateLink = _is_web_address  # type: ignore[method-assign]
    # Every "<" of the text is escaped by now, so these are the reader's own tags.
    html = reader.render(file.content.decode()).replace("<a href=", f"<a {_ELSEWHERE} href=")
    html = html.replace("<table>", '<div class="wide"><table>').replace("</table>", "</table></div>")
    return f'<details class="report"><summary>Read the full report</summary><div>{html}</div></details>'


def _download(file: File, address: str) -> str:
    name, kind = escape(file.name), escape(PurePath(file.name).suffix.lstrip(".").upper())
    return (
        f'<a href="{address}" download="{name}" title="Download {name}"><b>{kind}</b><span>{name}</span></a>'
    )


def _button(button: Button) -> str:
    data = f'data-command="{escape(button.command)}" data-session="{escape(button.session)}"'
    return f'<button type="button" {data}>{escape(button.label)}</button>'


def _row(name: str, items: list[str]) -> str:
    return f'<div class="{name}">{"".join(items)}</div>' if items else ""
