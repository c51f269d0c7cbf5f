"""What Discord would show for a message, whom it would ping, and which limits it breaks."""

import re

from tests.standins.chat import units

_BODY = r"(?:\\.|[^\\\n])+?"
_INLINE = re.compile(
    r"\\(?P<escaped>[^0-9A-Za-z\s])"
    r"|`(?P<code>[^`\n]+)`"
    r"|\[(?P<label>(?:\\.|[^\\\]\n])+)\]\(<?(?P<url>https?://[^\s)>]+)>?\)"
    r"|(?P<bare>https?://[^\s<]+)"
    rf"|(?P<mark>\*\*|__|~~|\|\||\*|_)(?P<styled>{_BODY})(?P=mark)"
    r"|<(?P<token>[@#][!&]?\d+)>"
)
_LINE = re.compile(r"^(?:(?P<bullet> *[-*] )|> |>>> |-# |#{1,3} )")


class Screen:
    def __init__(self, body):
        self.links, self.faults = [], []
        content, embeds = body.get("content") or "", body.get("embeds") or []
        self._limit("content", content, 2_000)
        self._limit("nonce", str(body.get("nonce") or ""), 25)
        texts = [content]
        for embed in embeds:
            texts.append(self._limit("title", embed.get("title", ""), 256))
            texts.append(self._limit("description", embed.get("description", ""), 4_096))
        self._limit("embeds", "".join(texts[1:]), 6_000)
        self.text = "\n".join(self._line(line) for text in texts if text for line in text.split("\n"))
        self.card = bool(embeds)
        self.buttons = self._buttons(body.get("components") or [])
        allowed = body.get("allowed_mentions")
        is_muted = allowed is not None and not any(allowed.get(kind) for kind in ("parse", "users", "roles"))
        self.pings = [] if is_muted else re.findall(r"@everyone|@here|<@[!&]?\d+>", content)
        self.unfurls = [] if embeds or (body.get("flags") or 0) & 4 else list(self.links)

    def _limit(self, what, text, most, least=0):
        if not least <= units(text) <= most:
            self.faults.append(f"{what} of {units(text)} characters")
        return text

    def _buttons(self, rows):
        buttons = [button for row in rows for button in row["components"]]
        if len(rows) > 5 or any(len(row["components"]) > 5 for row in rows):
            self.faults.append("too many buttons")
        if len({button["custom_id"] for button in buttons}) < len(buttons):
            self.faults.append("repeated custom_id")
        return {
            self._limit("label", b["label"], 80, 1): self._limit("id", b["custom_id"], 100) for b in buttons
        }

    def _line(self, line):
        line = _LINE.sub(lambda start: "• " if start["bullet"] else "", line)
        return self._inline(line).replace("\u200b", "")

    def _inline(self, text):
        return _INLINE.sub(self._show, text)

    def _show(self, match):
        if url := match["url"] or match["bare"]:
            label = self._inline(match["label"]) if match["label"] else url
            self.links.append((label, url))
            return label
        return match["escaped"] or match["code"] or match["token"] or self._inline(match["styled"])
