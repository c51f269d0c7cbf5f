"""What Slack would show for a message, whom it would ping, and which limits it breaks."""

import json
import re

from slack_sdk.errors import SlackObjectFormationError
from slack_sdk.models.blocks import Block

from tests.standins.chat import units

_TOKEN = re.compile(r"<([^<>|]*)(?:\|([^<>]*))?>")
_STYLED = re.compile(r"(?<!\w)([*_~`])(\S(?:[^\n]*?\S)??)\1(?!\w)")


class Screen:
    def __init__(self, message):
        self.links, self.pings, self.buttons, self.faults = [], [], {}, []
        blocks = message.get("blocks") or []
        # Mentions in `text` notify people even when blocks hide it.
        fallback = self._mrkdwn(message.get("text") or "", verbatim=not message.get("link_names"))
        self._limit("text", message.get("text") or "", 4_000)
        if blocks:
            self.links = []
        self.text = "\n".join(filter(None, map(self._block, blocks))) if blocks else fallback
        self.card = bool(blocks) and blocks[0]["type"] in ("header", "divider")
        if len(blocks) > 50:
            self.faults.append("more than 50 blocks")
        self.too_long = units(json.dumps(blocks, ensure_ascii=False, separators=(",", ":"))) > 13_200

    def _limit(self, what, text, most, least=0):
        if not least <= units(text) <= most:
            self.faults.append(f"{what} of {units(text)} characters")
        return text

    def _block(self, block):
        try:
            Block.parse(block).to_dict()
        except (SlackObjectFormationError, AttributeError) as error:
            self.faults.append(str(error))
        match block["type"]:
            case "header":
                return self._limit("header", block["text"]["text"], 150, 1)
            case "section":
                return self._text(block["text"])
            case "context":
                return " ".join(map(self._text, block["elements"]))
            case "rich_text":
                return "\n".join(map(self._rich, block["elements"]))
            case "actions":
                self._actions(block["elements"])
        return ""

    def _actions(self, buttons):
        if len({button["action_id"] for button in buttons}) < len(buttons):
            self.faults.append("repeated action_id")
        for button in buttons:
            label = self._limit("label", button["text"]["text"], 75, 1)
            self.buttons[label] = button

    def _text(self, item):
        text = self._limit("text object", item["text"], 3_000, 1)
        return self._mrkdwn(text, item.get("verbatim")) if item["type"] == "mrkdwn" else text

    def _rich(self, element):
        match element["type"]:
            case "text":
                return self._limit("text element", element["text"], 3_000, 1)
            case "link":
                self.links.append((element["text"], element["url"]))
                return self._limit("link", element["text"], 3_000, 1)
            case "rich_text_list":
                return "\n".join("• " + self._rich(item) for item in element["elements"])
            case "rich_text_section" | "rich_text_quote":
                if not element["elements"]:
                    self.faults.append("empty section")
                return "".join(map(self._rich, element["elements"]))
        self.pings.append(element)
        return ""

    def _mrkdwn(self, text, verbatim):
        def token(match):
            if match[1].startswith(("!", "@")):
                self.pings.append(match[0])
            else:
                self.links.append((_decode(match[2] or match[1]), _decode(match[1])))
            return match[2] or match[1]

        if not verbatim:
            self.pings += re.findall(r"@(?:here|channel|everyone)\b", text)
        return _decode(_STYLED.sub(r"\2", _TOKEN.sub(token, text)))


def _decode(text):
    return text.replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&")
