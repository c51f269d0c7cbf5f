"""Whether words that could spell a label belong together in the sentence."""

from collections.abc import Set

from deepboner.research.genetics.text.clauses import Clause

_MOST_SKIPPED = 1
_MOST_ITEMS = 5
_LONGEST_SIBLING = 3
_LONGEST_OPENING = 6

Places = tuple[int, ...]


class Layout:
    def __init__(self, clause: Clause, sites: Set[str]) -> None:
        self.clause = clause
        self.is_site = [word.stem in sites for word in clause.words]
        self.cores = [
            [place for place in item.places if not clause.words[place].among("qualifiers")]
            for item in clause.items
        ]
        self.subject = next(
            (at for at, item in enumerate(clause.items) if self._has_subject(at) and item.places), None
        )

    def skipped(self, places: Places) -> list[int]:
        words = self.clause.words
        stems = {words[place].stem for place in places}
        between = (place for place in range(places[0], places[-1]) if words[place].stem not in stems)
        return [place for place in between if not words[place].among("qualifiers")]

    def is_phrase(self, places: Places) -> bool:
        """For words of one item."""
        skipped = self.skipped(places)
        if len(skipped) > _MOST_SKIPPED or self._describes_next(places):
            return False
        words = [self.clause.words[place] for place in skipped]
        if any(word.among("normal") or word.among("negations") for word in words):
            return False
        # An extra word is safe inside a noun phrase ("thin upper lip"), and not across a verb or preposition.
        return not skipped or all(self.clause.attached[p] for p in range(places[0] + 1, places[-1] + 1))

    def is_stacked(self, places: Places) -> bool:
        """ "Low-set posteriorly rotated ears": modifiers in a row, before one part of the body."""
        last = places[-1]
        between = self.skipped(places)
        return (
            0 < len(between) <= _LONGEST_SIBLING
            and between[0] > places[-2]
            and self.is_site[last]
            and not self._describes_next(places)
            and all(self.clause.attached[p] for p in range(places[0] + 1, last + 1))
        )

    def takes_heading(self, places: Places) -> bool:
        """ "Ears: low-set", but not "Head: the fontanelle is soft and flat"."""
        item = self.clause.item_of[places[0]]
        if item != self.clause.item_of[places[-1]] or not self.is_phrase(places):
            return False
        if len(places) > 1:
            return True
        return self._is_bare(item, places) and (self.subject is None or self.subject >= item)

    def borrower(self, places: Places) -> Places | None:
        """For words of two items: those of the item that borrows the rest from its neighbour."""
        item_of = self.clause.item_of
        first, last = item_of[places[0]], item_of[places[-1]]
        left = tuple(place for place in places if item_of[place] == first)
        right = tuple(place for place in places if item_of[place] == last)
        if last - first >= _MOST_ITEMS or len(left) + len(right) < len(places):
            return None
        if any(len(self.cores[between]) > _LONGEST_SIBLING for between in range(first + 1, last)):
            return None
        if self.skipped(left) or self._describes_next(right):
            return None
        if self._opens(last, right) and self._continues(left, right):
            return right
        return left if self._anticipates(left, right) else None

    def _continues(self, left: Places, right: Places) -> bool:
        """ "Long fingers and toes", "the ears are small and cupped", "fifth fingers with clinodactyly"."""
        first, last = self.clause.item_of[left[0]], self.clause.item_of[right[0]]
        replaced = [p for p in self.cores[first][-_LONGEST_SIBLING:] if p > left[-1]]
        if any(item.join == ":" for item in self.clause.items[first + 1 : last + 1]):
            return False
        if self.clause.items[last].join == "with":
            return last == first + 1 and not replaced
        if not replaced:
            return self._is_bare(first, left)
        kind = self._names_site(right)
        siblings = [replaced, *(self.cores[between] for between in range(first + 1, last))]
        return all(self._names_site(tuple(sibling)) == kind for sibling in siblings)

    def _anticipates(self, left: Places, right: Places) -> bool:
        """ "Palmar and plantar pits", "long, thin fingers", "ears with thick helices"."""
        first, last = self.clause.item_of[left[0]], self.clause.item_of[right[0]]
        joins = {item.join for item in self.clause.items[first + 1 : last + 1]}
        if joins & {":", "(", ")", "with"} or self.skipped(right):
            return False
        replaced = [p for p in self.clause.items[last].places[:_LONGEST_SIBLING] if p < right[0]]
        if not replaced or right[0] != replaced[-1] + 1 or not self.clause.attached[right[0]]:
            return False
        if self._is_bare(first, left):
            return True
        ends_item = left[-1] == self.clause.items[first].places[-1]
        return ends_item and (self._is_adjective(left[-1]) or not self.clause.attached[left[0]])

    def _describes_next(self, places: Places) -> bool:
        """In "small sacral dimple" it is not the sacrum that is small."""
        last = places[-1]
        if len(places) == 1 or not self.is_site[last] or last + 1 == len(self.clause.words):
            return False
        following = self.clause.words[last + 1]
        if not self.clause.attached[last + 1] or following.among("qualifiers"):
            return False
        return self._is_adjective(last) or (self.is_site[last + 1] and not self._is_adjective(last + 1))

    def _has_subject(self, item: int) -> bool:
        return (
            any(self.is_site[place] for place in self.cores[item][:-1])
            and not self.is_site[self.cores[item][-1]]
        )

    def _names_site(self, places: Places) -> bool:
        return any(self.is_site[place] for place in places)

    def _opens(self, item: int, places: Places) -> bool:
        """Whether the words are all that the item has before a preposition: "and toes on the left foot"."""
        words = self.clause.items[item].words[:_LONGEST_OPENING]
        preposition = next((w for w in words[1:] if w.among("prepositions")), None)
        if preposition is None or self.clause.words[places[-1]].start > preposition.start:
            return self._is_bare(item, places)
        # In "vestibular tumours and loss of weight" the loss has a subject of its own.
        if preposition.text == "of" and not self._names_site(places):
            return False
        end = preposition.start
        core = self.cores[item][:_LONGEST_OPENING]
        return all(place in places or self.clause.words[place].start > end for place in core)

    def _is_bare(self, item: int, places: Places) -> bool:
        words = self.clause.words
        return all(place in places or words[place].among("negations") for place in self.cores[item])

    def _is_adjective(self, place: int) -> bool:
        return self.clause.words[place].text.endswith(("al", "ar", "ic", "ous", "ary"))
