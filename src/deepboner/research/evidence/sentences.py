"""A record's text as numbered sentences, each an exact slice of it."""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from deepboner.research.evidence.records import Record

Section = Literal["title", "background", "methods", "results", "conclusion", "unlabelled", "full_text"]

_LINE = re.compile(r"[^\n]+")
_LABEL = re.compile(
    r"(?:^|(?<=[.)] ))([A-Z][A-Z,/&' -]{2,60}|"
    r"(?:Background|Objective|Aim|Purpose|Introduction|Method|Design|Result|Finding|Conclusion|Interpretation)"
    r"s?(?:(?: and |/)\w+)?) ?: *"
    r"|(?:^|(?<=[.)] ))(PURPOSE|BACKGROUND|OBJECTIVES?|(?:PATIENTS AND )?METHODS|"
    r"RESULTS|CONCLUSIONS?) (?=[A-Z])"
)
_STOP = re.compile(r"""[.?!]["”')\]]?\s+(?=["“(\[]?(?:[A-Z0-9]|[a-zα-ω]{1,3}-?[A-Z]|[α-ω]))""")
_ABBREVIATION = re.compile(
    r"\b(?:vs|v|e\.g|i\.e|et al|cf|figs?|(?-i:No|St)|dr|approx|inc|ltd|ref|s\.[de]|u\.s)\.\s*$", re.IGNORECASE
)
# In order: "MAIN OUTCOME MEASURES" is a method and "METHODS AND RESULTS" holds results.
_SECTIONS: list[tuple[Section, re.Pattern[str]]] = [
    (
        "conclusion",
        re.compile(r"conclu|interpretation|discussion|implication|^summary|significance|expert opinion"),
    ),
    ("results", re.compile(r"result|finding|synthesis|observations|^outcomes?$")),
    (
        "background",
        re.compile(r"background|introduc|objective|aim|purpose|context|importance|rationale|goal"),
    ),
    (
        "methods",
        re.compile(
            r"method|design|setting|participant|patient|subject|intervention|measure|outcome|material|search|"
            r"selection|source|extraction|collection|regist|funding|criteria|population|procedure|limitation"
        ),
    ),
]
# The discussion of a whole paper is mostly about other studies.
_IN_BODY: dict[Section, Section] = {
    "background": "background",
    "methods": "methods",
    "conclusion": "background",
}


class Sentence(NamedTuple):
    number: int
    """Its index among the record's sentences."""
    text: str
    section: Section
    start: int
    """Its offset in the record's text."""

    @property
    def end(self) -> int:
        return self.start + len(self.text)


def sentences(record: Record) -> list[Sentence]:
    text = record.text
    abstract = len(record.title) + 1 if record.title else 0
    passages: list[tuple[int, int, Section]] = list(_sections(record.abstract, abstract))
    body = len(text) - len(record.full_text)
    passages += [
        (start, end, _IN_BODY.get(name, "full_text"))
        for start, end, name in _sections(record.full_text, body)
    ]
    found = []
    if title := record.title.strip():
        found.append(Sentence(0, title, "title", text.index(title)))
    for start, end, section in passages:
        for offset, sentence in _split(text[start:end]):
            found.append(Sentence(len(found), sentence, section, start + offset))
    return found


def split(text: str) -> list[str]:
    return [sentence for line in _LINE.findall(text) for _, sentence in _split(line)]


def _paragraphs(text: str) -> Iterator[re.Match[str]]:
    # Text from a PDF breaks its lines in the middle of sentences.
    return re.finditer(r"(?:[^\n]|(?<![.:?!\n])\n(?=[a-z(0-9]))+", text)


def _sections(abstract: str, offset: int) -> Iterator[tuple[int, int, Section]]:
    section: Section = "unlabelled"
    for line in _paragraphs(abstract):
        start = 0
        base = offset + line.start()
        for label in _LABEL.finditer(line[0]):
            named = next(
                (name for name, words in _SECTIONS if words.search(label[0].lower().strip(": "))), None
            )
            if named or label.start() == 0:
                yield base + start, base + label.start(), section
                start, section = label.end(), named or "unlabelled"
        yield base + start, offset + line.end(), section


def _split(text: str) -> Iterator[tuple[int, str]]:
    stops = [
        stop.end()
        for stop in _STOP.finditer(text)
        if not _ABBREVIATION.search(text, max(0, stop.start() - 8), stop.end())
    ]
    for start, end in zip([0, *stops], [*stops, len(text)], strict=True):
        piece = text[start:end]
        if sentence := piece.strip():
            yield start + len(piece) - len(piece.lstrip()), sentence
