"""Finds HPO's labels in a clause, in any order of words and across the items of a list."""

from collections import defaultdict
from collections.abc import Iterator, Set
from itertools import product
from typing import NamedTuple

from deepboner.research.genetics.text.clauses import Clause
from deepboner.research.genetics.text.layout import Layout
from deepboner.research.genetics.text.lexicon import Label, Lexicon, equivalents
from deepboner.research.genetics.text.morphology import lemma
from deepboner.research.genetics.text.words import Word, word

# How far a label's words may lie from its rarest one. This is what keeps time linear.
_REACH = 9
_SKIPPED_COST = 2
_SHORTEST_DERIVED_STEM = 5
_SHORTEST_LONE_MISSPELLING = 8
_ABNORMAL = word("abnormal").stem


class Match(NamedTuple):
    id: str
    places: tuple[int, ...]
    """Of the clause's words that it uses, in order."""
    cost: float
    """How far the prose is from the label."""
    shared: tuple[int, ...] = ()
    """The places of a list item that borrows the rest of its words: "toes" in "long fingers and toes"."""
    skipped: tuple[int, ...] = ()
    normal: bool = False
    """The prose has "normal" where the label has "abnormal"."""
    turn: int = 0
    """Readings that lean on a neighbour, and then on a heading, get only the words that are left."""


def find_matches(clause: Clause, heading: list[Word], lexicon: Lexicon) -> list[Match]:
    """The longest and closest matches, in order. A heading may supply the part of the body."""
    implied = {stem for w in heading for stem in readings(w) if stem in lexicon.sites or len(heading) == 1}
    finder = _Finder(clause, implied, lexicon)
    candidates = [match for place in range(len(clause.words)) for match in finder.around(place)]
    return sorted(_choose(candidates), key=lambda match: match.places)


def readings(written: Word) -> set[str]:
    # "Normal gait" is the absence of "Abnormal gait".
    opposite = {_ABNORMAL} if written.among("normal") else set()
    return {written.stem} | equivalents().get(written.stem, set()) | opposite


class _Finder:
    def __init__(self, clause: Clause, implied: Set[str], lexicon: Lexicon) -> None:
        self.clause = clause
        self.implied = implied
        self.lexicon = lexicon
        self.layout = Layout(clause, lexicon.sites)
        self.readings = [readings(w) for w in clause.words]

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
                    yield match._replace(normal=self._says_normal(label, places))

    def _says_normal(self, label: Label, places: tuple[int, ...]) -> bool:
        words = (self.clause.words[place] for place in places)
        return any(w.among("normal") and w.stem not in label.stems for w in words)

    def _wording(self, label: Label, placing: tuple[int | None, ...]) -> float | None:
        """What the differences in words cost, or None if they are too great."""
        cost = 0.1 * label.rank + 0.001 * label.depth
        # Order decides between "rod-cone" and "cone-rod".
        found = [place for place in placing if place is not None]
        cost += 0.25 * (found != sorted(found))
        for stem, meant, place in zip(label.stems, label.lemmas, placing, strict=True):
            if place is None:
                cost += 1.5
                continue
            written = self.clause.words[place]
            if len(placing) == 1 and not _stands_alone(written, stem, meant):
                return None
            if written.text == "no" and len(placing) <= 3 and not self._is_whole_item(placing):
                return None
            if written.lemma != meant:
                # Another word for the change is a smaller step than another word for the place.
                cost += 0.15 if written.stem == stem else 1.2 if stem in self.lexicon.sites else 0.9
        return cost

    def _is_whole_item(self, placing: tuple[int | None, ...]) -> bool:
        """ "No speech" is a finding; "no speech delay" is the lack of one."""
        if None in placing:
            return False
        places = sorted(place for place in placing if place is not None)
        item = self.clause.items[self.clause.item_of[places[0]]]
        return self.clause.words[places[0]].text == "no" and item.places[-len(places) :] == places

    def _layout(self, label: Label, places: tuple[int, ...], cost: float, implied: bool) -> Match | None:
        skipped = tuple(self.layout.skipped(places))
        gapped = cost + _SKIPPED_COST * len(skipped)
        if implied:
            if not self.layout.takes_heading(places):
                return None
            return Match(label.id, places, gapped, skipped=skipped, turn=2 if len(places) == 1 else 0)
        if self.clause.item_of[places[0]] == self.clause.item_of[places[-1]]:
            if self.layout.is_phrase(places):
                return Match(label.id, places, gapped, skipped=skipped)
            is_stacked = self.layout.is_stacked(places)
            return Match(label.id, places, cost, places[:-1], skipped, turn=1) if is_stacked else None
        if label.is_list and not skipped:
            # "Cleft lip and palate" is a synonym of a broad term, but is better read as two findings.
            return Match(label.id, places, cost, turn=2 if label.rank else 0)
        shared = self.layout.borrower(places)
        return Match(label.id, places, cost, shared, turn=1) if shared else None


def _stands_alone(written: Word, stem: str, meant: str) -> bool:
    """With no other word to confirm it, a word must be the label, or a near form of a long one."""
    if written.lemma != lemma(written.text):
        return written.lemma == meant and len(written.text) >= _SHORTEST_LONE_MISSPELLING
    return written.lemma == meant or (written.stem == stem and len(stem) > _SHORTEST_DERIVED_STEM)


def _choose(candidates: list[Match]) -> Iterator[Match]:
    """Take the best first. A later match must bring a word of its own."""
    used: set[int] = set()
    for match in sorted(candidates, key=lambda m: (m.turn, m.cost / 2.5 - len(m.places), m.id, m.places)):
        # "Generalized tonic … seizure" would break up "tonic-clonic seizure".
        breaks_up = not used.isdisjoint(match.skipped) and not used.isdisjoint(match.places)
        if match.shared and match.skipped:
            # Stacked modifiers hold only if the inner ones have made a term with the same noun.
            breaks_up = not used.issuperset((*match.skipped, match.places[-1]))
        if used.isdisjoint(match.shared) and not used.issuperset(match.places) and not breaks_up:
            used.update(match.places)
            yield match
