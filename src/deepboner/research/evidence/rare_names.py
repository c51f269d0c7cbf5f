"""Names of rare diseases that MeSH lacks, as OMIM and Orphanet give them in HPO's annotations."""

import re
from functools import cache

from deepboner.research.genetics.annotations import rows_of
from deepboner.research.genetics.release import DISEASES_FILE, bundled_files

_WORD = re.compile(r"[^\W_]+")
_LONGEST_NAME = 14


def find_rare_disease(text: str) -> tuple[int, int] | None:
    """Return the span of the longest such name, if the text has one of two words or more."""
    words = list(_WORD.finditer(text))
    lowered = [word[0].lower() for word in words]
    for length in range(min(_LONGEST_NAME, len(words)), 1, -1):
        for first in range(len(words) - length + 1):
            if " ".join(lowered[first : first + length]) in _names():
                return words[first].start(), words[first + length - 1].end()
    return None


@cache
def _names() -> frozenset[str]:
    names = {name for _, name in rows_of(bundled_files() / DISEASES_FILE, ("database_id", "disease_name"))}
    spelt = {" ".join(_WORD.findall(name.lower())) for name in names}
    # A numbered series has a name of its own: "Joubert syndrome 2" gives "Joubert syndrome".
    return frozenset(spelt | {re.sub(r"(?: type)? \d+[a-z]?$", "", name) for name in spelt})
