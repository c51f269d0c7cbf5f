"""Text and queries as plain words, which every index reads alike."""

import re
import unicodedata

from deepboner.research.plan import Concept, Query

_WORD = re.compile(r"[^\W_]+")
_POSSESSIVE = re.compile(r"['’]s\b")
_ACCENTS = re.compile("[\u0300-\u036f]")
_GREEK = str.maketrans({"α": " alpha ", "β": " beta ", "γ": " gamma ", "δ": " delta ", "κ": " kappa "})


def keywords(text: str) -> str:
    """Such as "sjogren tnf alpha" for "Sjögren's, TNF-α"."""
    folded = _ACCENTS.sub("", unicodedata.normalize("NFKD", text.casefold()))
    return " ".join(_WORD.findall(_POSSESSIVE.sub("", folded).translate(_GREEK)))


def concepts(query: Query) -> list[Concept]:
    return [concept for concept in (query.condition, query.drug, *query.topics) if concept]


def phrases(query: Query) -> list[list[str]]:
    """A record matches if it holds one phrase of each list."""
    groups = (list(dict.fromkeys(filter(None, map(keywords, concept.terms)))) for concept in concepts(query))
    return [group for group in groups if group]


def expression(groups: list[list[str]]) -> str:
    """In SQLite's syntax, which is also how the search log shows it."""
    return " AND ".join("(" + " OR ".join(f'"{phrase}"' for phrase in group) + ")" for group in groups)
