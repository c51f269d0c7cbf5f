"""Concepts as quoted phrases, from which no user's text can reach a source's query syntax."""

import re
import tomllib
import unicodedata
from collections.abc import Iterable
from functools import cache
from importlib.resources import files

from deepboner.research.plan import Concept, Focus, Query

# Keeps a query within the length of an address that servers accept.
_MOST_TERMS = 40
_LONGEST_TERM = 120
_MOST_RECORDS = 1000


def phrase(term: str) -> str:
    """Keep letters, digits and the marks inside words. Every source reads the rest as syntax or a space."""
    text = unicodedata.normalize("NFKC", term[:_LONGEST_TERM]).replace("’", "'")
    words = re.findall(r"[^\W_]+(?:[-'.][^\W_]+)*", text)
    return " ".join(word.lower() if word in ("AND", "OR", "NOT") else word for word in words)


def phrases(concept: Concept) -> list[str]:
    distinct: dict[str, str] = {}
    for text in filter(None, map(phrase, concept.terms)):
        distinct.setdefault(text.casefold(), text)
    return list(distinct.values())[:_MOST_TERMS]


def any_of(alternatives: Iterable[str]) -> str:
    return f"({' OR '.join(alternatives)})"


def quoted(concept: Concept) -> str:
    return any_of(f'"{text}"' for text in phrases(concept))


def concepts(query: Query) -> list[Concept]:
    return [concept for concept in (query.condition, query.drug, *query.topics) if concept]


def searchable(query: Query) -> bool:
    """Leaving out a concept that has no words would answer another question."""
    return bool(concepts(query)) and all(map(phrases, concepts(query))) and query.limit > 0


def limit(query: Query) -> int:
    return min(query.limit, _MOST_RECORDS)


def focus_words(focus: Focus) -> list[str]:
    return _focuses().get(focus, {}).get("words", [])


def focus_filters(focus: Focus) -> list[str]:
    return _focuses().get(focus, {}).get("indexed", [])


@cache
def _focuses() -> dict[str, dict[str, list[str]]]:
    return tomllib.loads(files(__package__).joinpath("focus.toml").read_text(encoding="utf-8"))


def distinct(queries: Iterable[Query]) -> list[Query]:
    """Of queries that differ only in their limit, keep the widest."""
    widest: dict[str, Query] = {}
    for query in queries:
        key = query.model_dump_json(exclude={"limit", "sources"})
        widest[key] = max(widest.get(key, query), query, key=limit)
    return list(widest.values())


def merged(queries: Iterable[Query]) -> list[Query]:
    """Join queries that differ only in their drug, for a source where requests are scarce."""
    joined: list[Query] = []
    for query in distinct(queries):
        for place, other in enumerate(joined):
            if both := _joined(other, query):
                joined[place] = both
                break
        else:
            joined.append(query)
    return joined


def _joined(first: Query, second: Query) -> Query | None:
    apart = {"drug", "limit", "sources"}
    if not (first.drug and second.drug) or first.model_dump(exclude=apart) != second.model_dump(
        exclude=apart
    ):
        return None
    drugs = Concept(name=first.drug.name, synonyms=[*first.drug.synonyms, *second.drug.terms])
    if len(drugs.terms) > _MOST_TERMS:
        return None
    return first.model_copy(update={"drug": drugs, "limit": first.limit + second.limit})
