"""Tells a relative's findings from the patient's."""

from deepboner.research.genetics.text.clauses import Clause
from deepboner.research.genetics.text.words import Word, word

_LOOK = 7


def relatives_words(clause: Clause) -> set[int]:
    """Where those words start that describe a relative: from their mention until the patient's."""
    theirs: set[int] = set()
    about_relative = in_passing = False
    for at, item in enumerate(clause.items):
        theirs |= _placed_in_relative(item.words)
        # "Born to a mother with diabetes, and had seizures"
        if in_passing and (item.join == "," or any(word.among("having") for word in item.words[:1])):
            about_relative = False
        sequel = [word(n.join) for n in clause.items[at + 1 : at + 2]]
        for place, written in enumerate(item.words):
            if written.among("relatives"):
                before = item.words[max(0, place - _LOOK) : place]
                after = (item.words[place + 1 : place + 5] + sequel)[:4]
                in_passing = any(w.text in ("to", "of") for w in before)
                about_relative = _is_subject(written, before, after, in_passing) and not _with_patient(
                    clause, at
                )
            elif written.among("patient") or written.among("pronouns"):
                about_relative = False
            if about_relative:
                theirs.add(written.start)
    return theirs


def is_a_parents(clause: Clause, place: int) -> bool:
    """ "Maternal diabetes"."""
    return clause.attached[place] and clause.words[place - 1].among("parental")


def _is_subject(relative: Word, before: list[Word], after: list[Word], in_passing: bool) -> bool:
    """Not so in "her mother noticed", "like his brother" or "the child of healthy parents"."""
    if relative.text == "familyhistory":
        return True
    if any(w.among("witnessing") for w in after) or any(w.among("likeness") for w in before[-3:]):
        return False
    if in_passing:
        return any(w.text == "who" or (w.text == "with" and relative.lemma != "parent") for w in after[:1])
    return any(w.among("having") or w.text in ("with", "who", ":", "(") for w in after) or _owns(after)


def _owns(after: list[Word]) -> bool:
    """ "Her mother's epilepsy", or "mother deaf" in a terse note."""
    return bool(after) and after[0].carries_meaning and not after[0].among("patient")


def _with_patient(clause: Clause, item: int) -> bool:
    """ "She and her sister have ataxia"."""
    if item == 0 or clause.items[item].join != "and":
        return False
    others = clause.items[item - 1].words
    return 0 < len(others) <= 3 and (others[-1].among("pronouns") or others[-1].among("patient"))


def _placed_in_relative(words: list[Word]) -> set[int]:
    """ "Epilepsy in a maternal uncle"."""
    for at, written in enumerate(words):
        before = [w.text for w in words[max(0, at - 4) : at]]
        if written.among("relatives") and "in" in before and "as" not in before:
            return {w.start for w in words[:at]}
    return set()
