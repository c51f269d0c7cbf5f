"""Which clauses of a sentence speak of which drug, and of which condition."""

import re

from deepboner.research.evidence.checks.direction import Clause
from deepboner.research.evidence.checks.languages import WORD
from deepboner.research.evidence.checks.names import skeleton

Parts = dict[str | None, list[Clause]]
"""None stands for whatever the sentence cites."""


def by_drug(said: list[Clause], drugs: set[str]) -> Parts:
    if len(drugs) < 2:
        return {next(iter(drugs), None): said}

    def is_subject(drug: str, clause: Clause) -> bool:
        return drug in clause.subjects or (drug.lower() in clause.text and drug not in clause.comparators)

    return _shared_out(said, [{drug for drug in drugs if is_subject(drug, each)} for each in said], drugs)


def by_condition(said: list[Clause], conditions: set[str]) -> Parts:
    """A condition is known by the words that tell it from the others. One that is not named gets them all."""
    words = {condition: _words(condition) for condition in conditions}
    marks = {name: own - set().union(*(words[o] for o in conditions - {name})) for name, own in words.items()}
    if len(conditions) < 2 or not all(marks.values()):
        # Nothing tells "diabetes" from "type 2 diabetes", and nothing need.
        return {None: said}
    named = [{name for name in conditions if marks[name] & _words(clause.text)} for clause in said]
    return {name: part or said for name, part in _shared_out(said, named, conditions).items()}


def _shared_out(said: list[Clause], named: list[set[str]], everything: set[str]) -> Parts:
    """A clause is about what was last named. In "A and B helped", A is still waiting for its verb."""
    parts: Parts = {name: [] for name in sorted(everything)}
    current, waiting = next((names for names in named if names), everything), False
    for clause, names in zip(said, named, strict=True):
        if names:
            current = current | names if waiting else names
        says_nothing = (clause.borrowed or not clause.stance) and not re.search(r"\b\d", clause.text)
        waiting = (waiting or bool(names)) and says_nothing
        for name in current:
            parts[name].append(clause)
    return parts


def _words(text: str) -> set[str]:
    return {skeleton(word)[:6] for word in WORD.findall(text) if len(word) > 3 or word.isdigit()}
