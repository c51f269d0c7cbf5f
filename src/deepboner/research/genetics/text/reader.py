"""The HPO agent's built-in form: clinical prose to terms, offline and with no model."""

from collections.abc import Iterator
from itertools import pairwise

from deepboner.research.genetics.ontology import Ontology
from deepboner.research.genetics.phenotypes import PatientTerm
from deepboner.research.genetics.text.assertion import Status, statuses
from deepboner.research.genetics.text.clauses import Clause, clauses, heading
from deepboner.research.genetics.text.lexicon import Lexicon
from deepboner.research.genetics.text.lookup import nearest
from deepboner.research.genetics.text.matching import find_matches
from deepboner.research.genetics.text.relatives import relatives_words
from deepboner.research.genetics.text.words import Word, sentences

MOST_CHARACTERS = 200_000


class TextTooLong(ValueError):
    pass


class TermReader:
    def __init__(self, ontology: Ontology) -> None:
        self.ontology = ontology
        self._lexicon = Lexicon(ontology)

    def read(self, text: str) -> list[PatientTerm]:
        """The patient's findings, present and absent, each once."""
        if len(text) > MOST_CHARACTERS:
            raise TextTooLong(
                f"The description has {len(text):,} characters, and the limit is {MOST_CHARACTERS:,}. "
                "Send the history and the examination alone."
            )
        return self.reconcile(list(self._mentions(text)))

    def closest(self, phrase: str, limit: int = 5) -> list[PatientTerm]:
        ids = nearest(phrase, self._lexicon, limit)
        return [PatientTerm(id=id, name=self.ontology.name(id)) for id in ids]

    def reconcile(self, mentions: list[PatientTerm]) -> list[PatientTerm]:
        """One entry a term. A finding seen at any time outweighs its denial, and that of a broader term."""
        seen = {above for term in mentions if term.present for above in self.ontology.ancestors(term.id)}
        terms: dict[str, PatientTerm] = {}
        for term in mentions:
            if term.present or term.id not in seen:
                terms.setdefault(term.id, term)
        return list(terms.values())

    def _mentions(self, text: str) -> Iterator[PatientTerm]:
        section: list[Word] = []
        end = 0
        for written in sentences(text):
            sentence = [self._lexicon.respell(word) for word in written]
            if "\n" in text[end : sentence[0].start]:
                section = []
            section = heading(sentence) or section
            end = sentence[-1].end
            if not any(word.among("relatives") for word in section):
                for clause in clauses(sentence):
                    yield from self._findings(clause, section, text)

    def _findings(self, clause: Clause, section: list[Word], text: str) -> Iterator[PatientTerm]:
        matches = find_matches(clause, section, self._lexicon)
        theirs = relatives_words(clause)
        for match, status in zip(matches, statuses(clause, matches), strict=True):
            words = [clause.words[place] for place in match.places]
            if status is not Status.UNSTATED and words[-1].start not in theirs:
                name = self.ontology.name(match.id)
                present = status is Status.PRESENT
                yield PatientTerm(id=match.id, name=name, present=present, words=_quote(words, text))


def _quote(words: list[Word], text: str) -> str:
    """The matched words. Whatever else lies between them is left out: it may be a name or a date."""
    quote = text[words[0].start : words[0].end]
    for before, word in pairwise(words):
        if word.start >= before.end:
            gap = text[before.end : word.start]
            harmless = not any(w.carries_meaning for sentence in sentences(gap) for w in sentence)
            quote += (gap if harmless and len(gap) < 30 else " … ") + text[word.start : word.end]
    return " ".join(quote.split())
