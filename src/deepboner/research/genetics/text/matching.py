"""Finds HPO's labels in a clause, in any order of words and across the items of a list."""

from collections import defaultdict
from collections.abc import Iterator, Set
from itertools import product
from typing import NamedTuple

from deepboner.research.genetics.text.clauses import Clause
from deepboner.research.genetics.text.lexicon import Label, Lexicon, equivalents
from deepboner.research.genetics.text.words import Word, word

# How far a label's words may lie from its rarest one. This is what keeps time linear.
_REACH = 9
_MOST_SKIPPED = 2
_MOST_ITEMS = 4
_SHORTEST_DERIVED_STEM = 6
_ABNORMAL = word("abnormal").stem


class Match(NamedTuple):
    id: str
    places: tuple[int, ...]
    """Of the clause's words that it uses, in order."""
    cost: float
    """How far the prose is from the label."""
    shared: tuple[int, ...] = ()
    """The places of a list item that borrows the rest of its words: "toes" in "long fingers and toes"."""


def find_matches(clause: Clause, heading: list[Word], lexicon: Lexicon) -> list[Match]:
    """The longest and closest matches, in order. A heading may supply the part of the body."""
    finder = _Finder(clause, {stem for w in heading for stem in _readings(w)} & lexicon.sites, lexicon)
    candidates = [match for place in range(len(clause.words)) for match in finder.around(place)]
    return sorted(_choose(candidates), key=lambda match: match.places)


def _readings(written: Word) -> set[str]:
    # "Normal gait" is the absence of "Abnormal gait".
    opposite = {_ABNORMAL} if written.among("normal") else set()
    return {written.stem} | equivalents().get(written.stem, set()) | opposite


class _Finder:
    def __init__(self, clause: Clause, implied: Set[str], lexicon: Lexicon) -> None:
        self.clause = clause
        self.implied = implied
        self.lexicon = lexicon
        self.readings = [_readings(w) for w in clause.words]

    def around(self, anchor: int) -> Iterator[Match]:
        near = defaultdict(list)
        window = range(max(0, anchor - _REACH), min(len(self.readings), anchor + _REACH + 1))
        for place in sorted(window, key=lambda place: abs(place - anchor)):
            for stem in self.readings[place] if place != anchor else ():
                near[stem].append(place)
        for rarest in sorted(self.readings[anchor]):
            for label in self.lexicon.labels(rarest):
                if all(stem == rarest or stem in near or stem in self.implied for stem in label.stems):
                    yield from self._placings(label, near | {rarest: [anchor]})
        for rarest in sorted(self.implied):
            for label in self.lexicon.labels(rarest):
                if not self.readings[anchor].isdisjoint(label.stems):
                    here = {stem: [anchor] for stem in self.readings[anchor]}
                    if all(stem in here or stem in near or stem in self.implied for stem in label.stems):
                        yield from self._placings(label, near | here)

    def _placings(self, label: Label, near: dict[str, list[int]]) -> Iterator[Match]:
        tries = 2 if len(label.stems) <= 4 else 1
        options = [
            [*near.get(stem, [])[:tries], *([None] if stem in self.implied else [])] for stem in label.stems
        ]
        for placing in product(*options):
            places = tuple(sorted({place for place in placing if place is not None}))
            implied = placing.count(None)
            if places and implied <= 1 and len(places) + implied == len(placing):
                wording = self._wording(label, placing)
                if wording is not None and (match := self._layout(label, places, wording, bool(implied))):
                    yield match

    def _wording(self, label: Label, placing: tuple[int | None, ...]) -> float | None:
        """What the differences in words cost, or None if they are too great."""
        cost = 0.1 * label.rank
        for stem, lemma, place in zip(label.stems, label.lemmas, placing, strict=True):
            if place is None:
                cost += 1.5
                continue
            written = self.clause.words[place]
            if written.lemma == lemma:
                continue
            if len(placing) == 1 and (written.stem != stem or len(stem) < _SHORTEST_DERIVED_STEM):
                return None
            if written.text == "no" and not self._is_whole_item(placing):
                return None
            cost += 0.3 if written.stem == stem else 1
        return cost

    def _is_whole_item(self, placing: tuple[int | None, ...]) -> bool:
        """ "No speech" is a finding; "no speech delay" is the lack of one."""
        if None in placing:
            return False
        places = sorted(place for place in placing if place is not None)
        item = self.clause.items[self.clause.item_of[places[0]]]
        return self.clause.words[places[0]].text == "no" and item.places[-len(places) :] == places

    def _layout(self, label: Label, places: tuple[int, ...], cost: float, implied: bool) -> Match | None:
        """Accept words that belong together: in one item, or in a bare item and its neighbour."""
        first, last = self.clause.item_of[places[0]], self.clause.item_of[places[-1]]
        skipped = self._skipped(places)
        if implied:
            bare = first == last and self._is_bare(first, places)
            return Match(label.id, places, cost, places) if bare else None
        if first == last:
            fits = len(skipped) <= _MOST_SKIPPED and not any(map(self._is_barrier, skipped))
            return Match(label.id, places, cost + 2 * len(skipped)) if fits else None
        if label.is_list and not skipped:
            return Match(label.id, places, cost)
        return self._coordination(label, places, cost)

    def _coordination(self, label: Label, places: tuple[int, ...], cost: float) -> Match | None:
        item_of = self.clause.item_of
        first, last = item_of[places[0]], item_of[places[-1]]
        left = tuple(place for place in places if item_of[place] == first)
        right = tuple(place for place in places if item_of[place] == last)
        if last - first >= _MOST_ITEMS or len(left) + len(right) < len(places):
            return None
        if any(len(self._core(between)) > 2 for between in range(first + 1, last)):
            return None
        if self._skipped(left) or self._skipped(right):
            return None
        if self._is_bare(last, right):
            return Match(label.id, places, cost + 1, right)
        ends_item = left[-1] == self.clause.items[first].places[-1]
        if self._is_bare(first, left) or (ends_item and self._is_adjective(left[-1])):
            return Match(label.id, places, cost + 1, left)
        return None

    def _skipped(self, places: tuple[int, ...]) -> list[int]:
        between = (place for place in range(places[0], places[-1]) if place not in places)
        return [place for place in between if not self.clause.words[place].among("qualifiers")]

    def _core(self, item: int) -> list[int]:
        places = self.clause.items[item].places[: 2 * _REACH]
        return [place for place in places if not self.clause.words[place].among("qualifiers")]

    def _is_bare(self, item: int, places: tuple[int, ...]) -> bool:
        return all(place in places or self.clause.words[place].text == "no" for place in self._core(item))

    def _is_adjective(self, place: int) -> bool:
        return self.clause.words[place].text.endswith(("al", "ar", "ic", "ed"))

    def _is_barrier(self, place: int) -> bool:
        written = self.clause.words[place]
        return written.among("normal") or written.text in ("no", "without")


def _choose(candidates: list[Match]) -> Iterator[Match]:
    """Take the best first. A later match must bring a word of its own."""
    used: dict[int, list[Match]] = defaultdict(list)
    order = sorted(candidates, key=lambda m: (bool(m.shared), m.cost / 2.5 - len(m.places), m.id, m.places))
    for match in order:
        if match.shared:
            is_new = not any(used[place] for place in match.shared)
        else:
            is_new = not all(used[place] for place in match.places)
        if is_new:
            for place in match.places:
                used[place].append(match)
            yield match
