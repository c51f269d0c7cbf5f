"""The Human Phenotype Ontology: terms, their names and their hierarchy."""

import json
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from deepboner.research.genetics.release import ONTOLOGY_FILE, Release, ReleaseError, find_release

PHENOTYPIC_ABNORMALITY = "HP:0000118"

_SYNONYM = re.compile(r'"((?:[^"\\]|\\.)*)" (EXACT|BROAD|NARROW|RELATED) ?([^ \[]*)')
# The ontology itself has spelt a replacement as HP_0410393.
_ID = re.compile(r"HP[:_](\d{7})")


class Synonym(NamedTuple):
    text: str
    scope: str
    """EXACT, BROAD, NARROW or RELATED."""
    kind: str
    """Empty, or layperson, abbreviation, plural_form, uk_spelling or obsolete_synonym."""


class Term(NamedTuple):
    id: str
    name: str
    parents: tuple[str, ...]
    synonyms: tuple[Synonym, ...]


class Ontology:
    def __init__(self, release: Release) -> None:
        index = json.loads(release.index("ontology-1.json", lambda: _index(release.files / ONTOLOGY_FILE)))
        self.release = release
        self.version: str = index["version"]
        self.terms: dict[str, Term] = {
            id: Term(id, name, tuple(parents), tuple(map(Synonym._make, synonyms)))
            for id, name, parents, synonyms in index["terms"]
        }
        self.replaced: dict[str, str] = index["replaced"]
        """Alternative and obsolete ids, each with the id that is current."""
        self.retired: dict[str, list[str]] = index["retired"]
        """Obsolete ids that have no replacement, each with the terms that HPO says to consider."""
        self._ancestors: dict[str, frozenset[str]] = {}

    def current(self, id: str) -> str | None:
        return id if id in self.terms else self.replaced.get(id)

    def name(self, id: str) -> str:
        return self.terms[id].name

    def ancestors(self, id: str) -> frozenset[str]:
        """The term itself and everything above it."""
        if id not in self._ancestors:
            self._ancestors[id] = frozenset({id}).union(*map(self.ancestors, self.terms[id].parents))
        return self._ancestors[id]

    def is_phenotype(self, id: str) -> bool:
        """False for modes of inheritance, onsets, modifiers and the like."""
        return id != PHENOTYPIC_ABNORMALITY and PHENOTYPIC_ABNORMALITY in self.ancestors(id)

    @cached_property
    def children(self) -> dict[str, list[str]]:
        children: dict[str, list[str]] = {id: [] for id in self.terms}
        for term in self.terms.values():
            for parent in term.parents:
                children[parent].append(term.id)
        return children

    @cached_property
    def definitions(self) -> dict[str, str]:
        """Read from the release on first use: ranking does not need them."""
        stanzas = _stanzas(self.release.files / ONTOLOGY_FILE)
        return {s["id"][0]: s["def"][0].rpartition('" [')[0][1:] for s in stanzas if s["def"]}


def load_ontology(home: Path) -> Ontology:
    return Ontology(find_release(home))


def _index(path: Path) -> bytes:
    header, *stanzas = _stanzas(path)
    version = re.search(r"\d{4}-\d\d-\d\d", "".join(header["data-version"]))
    live = {s["id"][0]: s for s in stanzas if s["id"] and s["name"] and s["is_obsolete"] != ["true"]}
    if not version or PHENOTYPIC_ABNORMALITY not in live:
        raise ReleaseError(f"{path.name} is not a release of the Human Phenotype Ontology in OBO format.")
    obsolete = {s["id"][0]: s for s in stanzas if s["id"] and s["id"][0] not in live}
    replaced = _replacements(live, obsolete)
    index: dict[str, Any] = {
        "version": version[0],
        "terms": [
            (id, s["name"][0], [p for p in _ids(s["is_a"]) if p in live], _synonyms(s["synonym"]))
            for id, s in live.items()
        ],
        "replaced": replaced,
        "retired": {
            id: [other for other in _ids(s["consider"]) if other in live]
            for id, s in obsolete.items()
            if id not in replaced
        },
    }
    return json.dumps(index).encode()


_Stanza = defaultdict[str, list[str]]


def _replacements(live: dict[str, _Stanza], obsolete: dict[str, _Stanza]) -> dict[str, str]:
    steps = {old: id for id, s in (obsolete | live).items() for old in _ids(s["alt_id"]) if old not in live}
    steps |= {id: ids[0] for id, s in obsolete.items() if (ids := _ids(s["replaced_by"]))}
    replaced = {}
    for old, new in steps.items():
        seen = {old}
        while new in steps and new not in seen:
            seen.add(new)
            new = steps[new]
        if new in live:
            replaced[old] = new
    return replaced


def _stanzas(path: Path) -> Iterator[_Stanza]:
    """The header, then each term."""
    header, *blocks = path.read_text(encoding="utf-8", errors="replace").split("\n[")
    for block in [header, *(block for block in blocks if block.startswith("Term]"))]:
        stanza: _Stanza = defaultdict(list)
        for line in block.splitlines():
            tag, _, value = line.partition(": ")
            stanza[tag].append(value.strip())
        yield stanza


def _ids(values: Iterable[str]) -> list[str]:
    return [f"HP:{match[1]}" for value in values if (match := _ID.search(value))]


def _synonyms(values: Iterable[str]) -> list[tuple[str, str, str]]:
    matches = (_SYNONYM.match(value) for value in values)
    return [(match[1].replace('\\"', '"'), match[2], match[3]) for match in matches if match]
