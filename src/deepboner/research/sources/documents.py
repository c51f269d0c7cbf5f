"""JSON, XML and marked-up text from outside, read without trusting them."""

import html
import json
import re
from collections.abc import Callable, Iterable
from typing import Any, TypeVar

from lxml import etree

from deepboner.research.sources.failure import MALFORMED, OutageError, SourceError

Json = dict[str, Any]
Element = etree._Element
T = TypeVar("T")

# Only known tags are markup: "p<0.05 and n>30" and "a<b" are text.
_TAG = re.compile(
    r"</?(?:(?:jats|mml):[\w-]+|[abipu]|br|em|strong|su[bp]|sc|italic|bold|underline|span|div|h\d|[ou]l|li"
    r"""|sec|title|ext-link|xref)(?:\s[\w:-]+=(?:"[^"<>]*"|'[^'<>]*'))*\s?/?>""",
    re.IGNORECASE,
)
_ENTITY = re.compile(r"&#?\w{1,10};")
_LONE_SURROGATE = re.compile(rb"\\u[dD][89a-fA-F]")


class BrokenXMLError(OutageError):
    def __init__(self) -> None:
        super().__init__("the answer is not well-formed XML")


def read_json(content: bytes) -> Json:
    try:
        document = json.loads(content)
        if _LONE_SURROGATE.search(content):
            # Half of a pair is valid JSON, but could be neither stored nor sent.
            document = json.loads(json.dumps(document, ensure_ascii=False).encode(errors="replace"))
    except (ValueError, RecursionError):
        raise OutageError("the answer is not JSON") from None
    if not isinstance(document, dict):
        raise OutageError("the answer is not in the expected form")
    return document


def read_xml(content: bytes) -> Element:
    refusal = SourceError("the XML declares entities of its own, which is refused as unsafe")
    if b"<!ENTITY" in content:
        raise refusal
    parser = etree.XMLParser(resolve_entities=False, no_network=True, remove_comments=True, remove_pis=True)
    try:
        root = etree.fromstring(content, parser)
    except etree.XMLSyntaxError:
        raise BrokenXMLError from None
    # In an encoding such as UTF-16, the declaration is seen only after parsing.
    dtd: Any = root.getroottree().docinfo.internalDTD
    if dtd is not None and dtd.entities():
        raise refusal
    return root


def text_of(element: Element | None) -> str:
    """All the text inside an element, inline markup included, on one line."""
    if element is None:
        return ""
    return one_line(etree.tostring(element, method="text", encoding="unicode", with_tail=False))


def one_line(text: str) -> str:
    return " ".join(text.split())


def unescape(text: str) -> str:
    # `html.unescape` alone would turn "risk&notes" into "risk¬es".
    return _ENTITY.sub(lambda entity: html.unescape(entity[0]), text)


def without_markup(text: str) -> str:
    """Europe PMC and Brave send tags, both raw and escaped."""
    return one_line(_TAG.sub(lambda tag: " " if _ends_line(tag[0]) else "", unescape(text)))


def _ends_line(tag: str) -> bool:
    return re.match(r"</?(?:jats:)?(?:p|br|div|li|sec|title|h\d)\b", tag, re.IGNORECASE) is not None


def read_each(entries: Iterable[Any], read: Callable[[Any], T]) -> tuple[list[T], int]:
    """Return what could be read, and how many entries could not: one must not lose the batch."""
    values, broken = [], 0
    for entry in entries:
        try:
            values.append(read(entry))
        except MALFORMED:
            broken += 1
    return values, broken


def unreadable(count: int) -> str | None:
    """The search log's note on records that a source listed but did not deliver in a usable form."""
    return f"{count} of the records could not be read." if count else None
