"""Find the sentences of a session's records that speak to a question."""

import re
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import TYPE_CHECKING, Protocol

from deepboner.research.evidence.findings import Candidate, Finding, Passage
from deepboner.research.evidence.records import Record
from deepboner.research.evidence.screening import is_instruction
from deepboner.research.evidence.sentences import sentences
from deepboner.research.plan import Concept

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

# Each sentence costs about 10 ms to embed, and someone is waiting.
_MOST_EMBEDDED = 32
_NEAR_ENOUGH = 0.3
_LONGEST_QUOTE = 600
_SECTIONS = {"conclusion": 3, "results": 2, "full_text": 1, "methods": 1}


class Embeds(Protocol):
    def embed(self, texts: list[str]) -> "NDArray[np.float32] | None":
        """Return a unit vector for each text, or None when the model is not installed."""


def findings_on(
    concepts: list[Concept], candidates: list[Candidate], records: dict[str, Record]
) -> list[Finding]:
    """Findings whose quote or title speaks of every concept, in the candidates' order."""
    patterns = [pattern(concept) for concept in concepts]
    return [
        finding
        for candidate in candidates
        for finding in candidate.findings
        if all(p.search(finding.quote) or p.search(records[finding.record].title) for p in patterns)
    ]


def sentences_on(concepts: list[Concept], records: Iterable[Record]) -> list[Passage]:
    """The best sentence of each record that speaks of every concept: results and conclusions first."""
    patterns = [pattern(concept) for concept in concepts]
    scored = []
    for record in records:
        if all(p.search(record.text) for p in patterns):
            matches = [
                (_SECTIONS.get(section, 0), text)
                for section, text in quotable(record)
                if all(p.search(text) for p in patterns)
            ]
            if matches:
                score, text = max(matches, key=lambda match: match[0])
                scored.append((score, Passage(record=record.id, quote=text)))
    return [passage for _, passage in sorted(scored, key=lambda pair: -pair[0])]


def nearest(concepts: list[Concept], records: Iterable[Record], embedder: Embeds) -> list[Passage]:
    """The results and conclusions of the first records that come closest in meaning to the concepts."""
    reported = (
        Passage(record=record.id, quote=text)
        for record in records
        for section, text in quotable(record)
        if section in ("results", "conclusion", "unlabelled")
    )
    passages = list(islice(reported, _MOST_EMBEDDED))
    wanted = " ".join(concept.name for concept in concepts)
    vectors = embedder.embed([wanted, *(passage.quote for passage in passages)]) if passages else None
    if vectors is None:
        return []
    scored = sorted(zip(vectors[1:] @ vectors[0], passages, strict=True), key=lambda pair: -pair[0])
    return [passage for score, passage in scored if score >= _NEAR_ENOUGH]


def quotable(record: Record) -> Iterator[tuple[str, str]]:
    """Each sentence that could stand in a reply, with its section."""
    for sentence in sentences(record):
        if len(sentence.text) <= _LONGEST_QUOTE and not is_instruction(sentence.text):
            yield sentence.section, sentence.text


def pattern(concept: Concept) -> re.Pattern[str]:
    """Match any of the concept's terms. A long word matches whatever its ending."""
    stems = (re.sub(r"(?<=\w{5})(?:ing|ed|es|s|y)$", "", term) for term in concept.terms)
    forms = (re.escape(stem) + (r"\w{0,4}" if len(stem) > 4 else "s?") for stem in stems)
    return re.compile(rf"\b(?:{'|'.join(forms)})\b", re.IGNORECASE)
