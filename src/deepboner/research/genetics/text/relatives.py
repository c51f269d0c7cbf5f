"""Tells a relative's findings from the patient's."""

from deepboner.research.genetics.text.clauses import Clause
from deepboner.research.genetics.text.words import Word


def relatives_words(clause: Clause) -> set[int]:
    """Where those words start that describe a relative: from their mention until the patient's."""
    words = [word for item in clause.items for word in item.words]
    theirs: set[int] = set()
    for item in clause.items:
        theirs |= _placed_in_relative(item.words)
    about_relative = False
    for at, word in enumerate(words):
        if word.among("relatives"):
            about_relative = _is_subject(words[max(0, at - 4) : at], words[at + 1 : at + 4])
        elif word.among("patient") or word.among("pronouns"):
            about_relative = False
        if about_relative:
            theirs.add(word.start)
    return theirs


def _is_subject(before: list[Word], after: list[Word]) -> bool:
    """Not so in "her mother noticed", "like his brother" or "she and her sister"."""
    if any(word.among("witnessing") for word in after):
        return False
    texts = [word.text for word in before]
    with_patient = len(before) > 1 and (before[-2].among("pronouns") or before[-2].among("patient"))
    return not (
        with_patient or "by" in texts or "according" in texts or any(w.among("likeness") for w in before)
    )


def _placed_in_relative(words: list[Word]) -> set[int]:
    """ "Epilepsy in a maternal uncle"."""
    for at, word in enumerate(words):
        before = [w.text for w in words[max(0, at - 4) : at]]
        if word.among("relatives") and "in" in before and "as" not in before:
            return {w.start for w in words[:at]}
    return set()
