"""Whether a finding is the patient's, and whether it is present or absent."""

from collections.abc import Iterator
from enum import Enum

from deepboner.research.genetics.text.clauses import Clause, Item
from deepboner.research.genetics.text.matching import Match
from deepboner.research.genetics.text.words import Word

_LONGEST_NEGATED_LIST = 12
_NEGATION_REACH = 6
_LIST_JOINS = (",", "/", "and", "&", "or", "nor")


class Status(Enum):
    PRESENT = "present"
    ABSENT = "absent"
    UNSTATED = "unstated"
    """Sought or feared, with no result given."""


def statuses(clause: Clause, matches: list[Match]) -> list[Status]:
    # A word inside a term, as in "migraine without aura" or "absent speech", is no cue.
    taken = {place for match in matches for place in match.places}
    marks: dict[int, Status] = {}
    normal: set[int] = set()
    for place, word in enumerate(clause.words):
        if place in taken:
            continue
        if word.among("normal"):
            normal.update(_normal_scope(clause, place))
        elif word.among("hypotheticals"):
            marks |= dict.fromkeys(_scope(clause, place, whole_list=False), Status.UNSTATED)
        else:
            marks |= dict.fromkeys(_negated(clause, place), Status.ABSENT)
    # In "development was normal, now delayed" the delay only borrows its subject from what was normal.
    return [
        Status.ABSENT
        if match.normal or not normal.isdisjoint(match.shared or match.places)
        else next((marks[p] for p in match.places if p in marks), Status.PRESENT)
        for match in matches
    ]


def _normal_scope(clause: Clause, place: int) -> list[int]:
    is_last = place == clause.items[clause.item_of[place]].places[-1]
    return _subjects(clause, place) if is_last else [place + 1]


def _negated(clause: Clause, place: int) -> list[int]:
    word = clause.words[place]
    index = clause.item_of[place]
    item = clause.items[index]
    following = [clause.words[p] for p in range(place + 1, min(place + 3, item.places[-1] + 1))]
    if _looks_back(word, following, item):
        # "Seizures: none"
        answered = item.join == ":" and index > 0 and place == item.places[0]
        return _before(clause.items[index - 1], place) if answered else _subjects(clause, place)
    if any(w.among("false_negations") for w in following):
        return []
    if word.among("negations") or word.among("absences"):
        return list(_scope(clause, place, whole_list=any(w.among("evidence") for w in following)))
    if word.among("denials") and (
        word.text not in ("negative", "free") or _next(item, word) in ("for", "of")
    ):
        return list(_scope(clause, place, whole_list=True))
    return []


def _looks_back(word: Word, following: list[Word], item: Item) -> bool:
    if word.text in ("not", "never"):
        return not following or (len(following) == 1 and following[0].among("sightings"))
    return word.among("dismissals") and not following


def _next(item: Item, word: Word) -> str:
    return next((w.text for w in item.words[:200] if w.start >= word.end), "")


def _before(item: Item, place: int) -> list[int]:
    return [p for p in item.places[-_NEGATION_REACH - 2 :] if p < place]


def _subjects(clause: Clause, place: int) -> list[int]:
    """What a closing "absent" or "normal" is said of: a whole list in "ataxia and tremor were absent"."""
    index = clause.item_of[place]
    item = clause.items[index]
    places = _before(item, place)
    if item.join in ("and", "or") and any(
        word.text in ("were", "are") for word in item.words[:_NEGATION_REACH]
    ):
        for earlier in reversed(clause.items[max(0, index - _LONGEST_NEGATED_LIST) : index]):
            if _starts_afresh(earlier) or len(earlier.words) > 3 or earlier.join == "with":
                break
            places += earlier.places
    return places


def _scope(clause: Clause, place: int, *, whole_list: bool) -> Iterator[int]:
    """The rest of the cue's item, and as much of a list as the cue plainly governs."""
    index = clause.item_of[place]
    yield from range(place + 1, min(place + _NEGATION_REACH, clause.items[index].places[-1]) + 1)
    listed = list(_continuation(clause, index))
    closers = [at for at, item in enumerate(listed) if item.join in ("or", "nor", "/")]
    if not whole_list:
        # In "no seizures, ataxia, hypotonia" only the first is negated.
        paired = bool(listed) and listed[0].join in ("and", "&") and len(listed) == 1
        listed = listed[: closers[-1] + 1] if closers else listed[: int(paired)]
    for item in listed:
        yield from item.places[:_NEGATION_REACH]


def _continuation(clause: Clause, index: int) -> Iterator[Item]:
    closed = False
    for item in clause.items[index + 1 : index + 1 + _LONGEST_NEGATED_LIST]:
        alternative = item.join in ("or", "nor", "/")
        if item.join not in _LIST_JOINS or (not alternative and (closed or _starts_afresh(item))):
            return
        closed = closed or item.join in ("or", "nor", "and")
        yield item


def _starts_afresh(item: Item) -> bool:
    return any(word.among("assertions") or word.among("negations") for word in item.words[:3])
