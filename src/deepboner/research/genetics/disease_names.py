"""Which of HPO's diseases a name means. It needs none of the large indexes."""

import json
import re
import unicodedata
from collections.abc import Sequence

from deepboner.research.genetics.annotations import rows_of
from deepboner.research.genetics.release import DISEASES_FILE, Release

_SUBTYPE = re.compile(r"\d{1,3}[a-z]{0,2}|[ivx]{1,4}[a-d]?|[a-z]")
_GENERIC = frozenset({"disease", "syndrome", "disorder", "type", "of", "the", "and"})


def catalogue(release: Release) -> list[tuple[str, str]]:
    """Each disease's id and name."""

    def build() -> bytes:
        rows = rows_of(release.files / DISEASES_FILE, ("database_id", "disease_name"))
        return json.dumps(sorted(set(rows))).encode()

    return [(id, name) for id, name in json.loads(release.index("diseases-1.json", build))]


def named(disease: str, diseases: Sequence[tuple[str, str]]) -> list[int]:
    """By id, or by the same words in any order, or else as the family of numbered subtypes."""
    for key in (_words, family_words):
        wanted = key(disease)
        numbers = [
            number
            for number, (id, name) in enumerate(diseases)
            if id == disease.strip().upper() or (wanted and key(name) == wanted)
        ]
        if numbers:
            return numbers
    return []


def _words(name: str) -> frozenset[str]:
    plain = unicodedata.normalize("NFKD", name.lower().replace("’", "'")).replace("'s", "")
    return frozenset(re.findall("[a-z0-9]+", re.sub("[\u0300-\u036f]", "", plain))) - _GENERIC


def family_words(name: str) -> frozenset[str]:
    words = _words(name)
    return frozenset(word for word in words if not _SUBTYPE.fullmatch(word)) or words
