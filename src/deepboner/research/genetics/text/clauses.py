"""A clause as a list of items: "long fingers | toes | no scoliosis"."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from deepboner.research.genetics.text.words import Word

_LONGEST_HEADING = 4


@dataclass
class Item:
    join: str = ""
    """What ties it to the item before: a comma, "and", "or", "with", a bracket."""
    words: list[Word] = field(default_factory=list)
    places: list[int] = field(default_factory=list)
    """Where its meaningful words are in the clause."""


@dataclass
class Clause:
    items: list[Item] = field(default_factory=lambda: [Item()])
    words: list[Word] = field(default_factory=list)
    """The meaningful words only."""
    item_of: list[int] = field(default_factory=list)
    attached: list[bool] = field(default_factory=list)
    """Whether each directly follows another of its item, with no "of", "was" or "the" between."""

    def add(self, word: Word) -> None:
        if word.among("joins"):
            if self.items[-1].words:
                self.items.append(Item())
            self.items[-1].join = word.text
            return
        item = self.items[-1]
        item.words.append(word)
        if word.carries_meaning:
            self.attached.append(len(item.words) > 1 and item.words[-2].carries_meaning)
            item.places.append(len(self.words))
            self.item_of.append(len(self.items) - 1)
            self.words.append(word)


def clauses(sentence: list[Word]) -> Iterator[Clause]:
    clause = Clause()
    for word in sentence:
        if word.among("breaks"):
            yield clause
            clause = Clause()
        else:
            clause.add(word)
    yield clause


def heading(sentence: list[Word]) -> list[Word]:
    """The words before the colon of "Ears: small and low-set"."""
    opening = [word.text for word in sentence[: _LONGEST_HEADING + 1]]
    return sentence[: opening.index(":")] if ":" in opening else []
