"""What a request to the sources brings back."""

from collections.abc import Iterable, Set
from dataclasses import dataclass, field
from typing import Protocol

from deepboner.research.evidence.findings import DrugFacts
from deepboner.research.evidence.hypotheses import TargetLink
from deepboner.research.evidence.records import Record
from deepboner.research.plan import Concept, Query, Search


@dataclass
class Found:
    records: list[Record] = field(default_factory=list)
    searches: list[Search] = field(default_factory=list)
    facts: dict[str, DrugFacts] = field(default_factory=dict)
    targets: list[TargetLink] = field(default_factory=list)
    similar: list[Concept] = field(default_factory=list)


class Searchable(Protocol):
    name: str

    async def search(self, query: Query, known: Set[str]) -> Found: ...


def combine(parts: Iterable[Found]) -> Found:
    """Of two records with one id the first is kept. A drug's facts are filled in from every part."""
    whole = Found()
    records: dict[str, Record] = {}
    for part in parts:
        for record in part.records:
            records.setdefault(record.id, record)
        for drug, facts in part.facts.items():
            stated = {name: value for name, value in facts if value not in (None, [])}
            whole.facts[drug] = whole.facts.get(drug, facts).model_copy(update=stated)
        whole.searches += part.searches
        whole.targets += part.targets
        whole.similar += part.similar
    whole.records = list(records.values())
    return whole


def failed(source: str, query: str, error: Exception) -> Found:
    return Found(searches=[Search(source=source, query=query, failure=str(error))])
