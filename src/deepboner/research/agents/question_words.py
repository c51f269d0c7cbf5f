"""The words of a question that name no condition or drug: outcomes, populations and filler."""

import re
from functools import cache

from deepboner.research.plan import Concept
from deepboner.research.wordlists import rows, words


def is_filler(word: str) -> bool:
    return word.lower() in words(__file__, "filler.txt")


def qualifiers_in(text: str) -> list[Concept]:
    return [concept for concept, pattern in _listed("qualifiers.txt") if pattern.search(text)]


def aspects_in(text: str) -> list[Concept]:
    return [concept for concept, pattern in _listed("aspects.txt") if pattern.search(text)]


@cache
def _listed(name: str) -> list[tuple[Concept, re.Pattern[str]]]:
    return [
        (
            Concept(name=names[0], synonyms=names[1:]),
            re.compile(rf"\b(?:{'|'.join(map(re.escape, names))})\b", re.IGNORECASE),
        )
        for names in rows(__file__, name)
    ]
