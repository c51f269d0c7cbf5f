"""Whether more of an outcome is better for the patient, and whether it belongs to a condition."""

import re
from functools import lru_cache

from deepboner.research.evidence.wording import alternatives, cue, word_file


def polarity(phrase: str) -> int:
    """1 when more of the first outcome named is better, -1 when less is, and 0 when unknown."""
    good = [(match.start(), match.end(), 1) for match in cue("outcomes.good").finditer(phrase)]
    bad = [(match.start(), match.end(), -1) for match in cue("outcomes.bad").finditer(phrase)]
    named = good + bad
    # "Pain relief" is good and "time to relief" is bad: a name inside a longer one does not count.
    whole = [a for a in named if not any(b[0] <= a[0] and a[1] <= b[1] and a[:2] != b[:2] for b in named)]
    if not whole:
        return 0
    whole.sort()
    chosen = whole[0]
    # In "cognitive function decline" the last noun decides.
    return next((other[2] for other in whole if other[0] == chosen[1] + 1), chosen[2])


@lru_cache(maxsize=256)
def measures(condition: str, *, own: bool) -> re.Pattern[str]:
    """The measures that belong to the condition, or those that belong only to others."""
    families = word_file("outcomes")["measures"]
    chosen = [
        alternatives(f["names"]) for f in families if bool(re.search(f["conditions"], condition)) == own
    ]
    return re.compile(rf"\b(?:{'|'.join(chosen) or '(?!)'})\b")


def content_words(phrase: str) -> set[str]:
    """Word beginnings, by which two wordings of one outcome can be matched."""
    return {
        word[:6].removesuffix("s")
        for word in re.findall(r"[^\W_]{2,}", phrase)
        if not cue("outcomes.fillers").fullmatch(word)
    }
