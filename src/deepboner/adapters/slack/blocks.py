"""Replies as Block Kit.

Prose goes out as `rich_text`, whose text is literal. In mrkdwn nothing can escape the asterisk of `CYP2D6*4`.
"""

import json
import re
from itertools import groupby
from typing import Any

from deepboner.adapters.splitting import clip, link_target, pack, split_block, units
from deepboner.bot.messages import Button
from deepboner.research.prose import Block, Span, plain_text

Json = dict[str, Any]

# Slack has refused messages near 13,200 characters, and a message holds 50 blocks.
_MESSAGE_LIMIT = 12_000
_MESSAGE_PIECES = 45
_PIECE_LIMIT = 2_900
_HEADER_LIMIT = 150
_MARKUP_PER_PIECE = 110
_INSIDE_MENTION = re.compile(r"(?<=<)(?=[!@#]|https?:)|(?<=@)(?=here|channel|everyone)")
_MRKDWN_SYNTAX = re.compile(r"[*_~`@]|:\S{1,40}:")


def escape(text: str) -> str:
    return text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")


def pieces(blocks: list[Block]) -> list[Block]:
    """The prose in paragraphs that each fit any Slack block."""
    return [piece for block in blocks for piece in split_block(block, _span_size, _PIECE_LIMIT)]


def first_message(prose: list[Block]) -> list[Block]:
    """As many of these pieces as one message holds."""
    runs = pack(prose[:_MESSAGE_PIECES], _piece_size, _MESSAGE_LIMIT)
    return runs[0] if runs else []


def message(prose: list[Block], buttons: list[Button], *, card: bool = False) -> Json:
    """The arguments of a post. `text` is what notifications and screen readers get."""
    words = plain_text(prose) or " · ".join(button.label for button in buttons)
    blocks = layout(prose, buttons, card=card)
    return {"text": _escape_within(words, 3_000), "blocks": blocks}


def plain_message(prose: list[Block]) -> Json:
    """The same words and links, for when Slack refuses the blocks."""
    return {"text": "\n".join("".join(map(_mrkdwn, piece.spans)) for piece in prose)}


def layout(prose: list[Block], buttons: list[Button], *, card: bool) -> list[Json]:
    blocks: list[Json] = []
    if card and prose and _suits_header(prose[0]):
        blocks.append({"type": "header", "text": _label(prose[0].text, _HEADER_LIMIT)})
        prose = prose[1:]
    elif card:
        blocks.append({"type": "divider"})
    for kind, run in groupby(prose, key=lambda piece: piece.kind):
        if kind == "bullet":
            items = [_section(piece) for piece in run]
            blocks.append(_rich_text({"type": "rich_text_list", "style": "bullet", "elements": items}))
        else:
            blocks.extend(map(_paragraph, run))
    for start in range(0, len(buttons), 25):
        row = [_button(button, start + n) for n, button in enumerate(buttons[start : start + 25])]
        blocks.append({"type": "actions", "elements": row})
    return blocks


def _span_size(span: Span) -> int:
    """The most that it takes in any kind of block. Slack does not say whether the markup counts."""
    forms = (_mrkdwn(span), _elements(span, bold=False))
    return max(units(json.dumps(form, ensure_ascii=False)) for form in forms)


def _piece_size(piece: Block) -> int:
    return sum(map(_span_size, piece.spans)) + _MARKUP_PER_PIECE


def _escape_within(text: str, limit: int) -> str:
    clipped = clip(escape(text), limit)
    return re.sub(r"&[a-z]{0,3}…\Z", "…", clipped)


def _suits_header(piece: Block) -> bool:
    has_link = any(span.url for span in piece.spans)
    fits = units(piece.text) <= _HEADER_LIMIT and not re.search(r"[<>&@\n]", piece.text)
    return piece.kind == "heading" and fits and not has_link


def _paragraph(piece: Block) -> Json:
    if piece.kind == "note" and not _MRKDWN_SYNTAX.search(piece.text):
        # Small print exists only as mrkdwn, so a note that mrkdwn would alter is set at full size.
        text = "".join(map(_mrkdwn, piece.spans))
        return {"type": "context", "elements": [{"type": "mrkdwn", "text": text, "verbatim": True}]}
    return _rich_text(_section(piece))


def _rich_text(element: Json) -> Json:
    return {"type": "rich_text", "elements": [element]}


def _section(piece: Block) -> Json:
    elements = [element for span in piece.spans for element in _elements(span, piece.kind == "heading")]
    return {"type": "rich_text_quote" if piece.kind == "quote" else "rich_text_section", "elements": elements}


def _elements(span: Span, bold: bool) -> list[Json]:
    styles = ({span.style} | ({"bold"} if bold else set())) - {"plain"}
    element: Json = {"type": "link", "url": url} if (url := link_target(span)) else {"type": "text"}
    if styles:
        element["style"] = dict.fromkeys(sorted(styles), True)
    # Cut inside anything shaped like a mention: it reads the same, and no parser can find it whole.
    return [element | {"text": text} for text in _INSIDE_MENTION.split(span.text)]


def _mrkdwn(span: Span) -> str:
    text = escape(span.text)
    if url := link_target(span):
        return f"<{escape(url)}|{text}>"
    return f"`{text}`" if span.style == "code" and text.strip() and "\n" not in text else text


def _label(text: str, limit: int) -> Json:
    return {"type": "plain_text", "text": clip(text, limit), "emoji": False}


def _button(button: Button, number: int) -> Json:
    return {
        "type": "button",
        "text": _label(button.label, 75),
        "action_id": f"command-{number}",
        "value": f"{button.session}:{button.command}",
    }
