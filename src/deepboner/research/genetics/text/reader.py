"""The HPO agent's built-in form: clinical prose to terms, offline and with no model."""

import re
from collections.abc import Iterator
from itertools import pairwise

from deepboner.research.genetics.ontology import Ontology
from deepboner.research.genetics.phenotypes import PatientTerm
from deepboner.research.genetics.text.assertion import Status, statuses
from deepboner.research.genetics.text.clauses import Clause, clauses, heading
from deepboner.research.genetics.text.lexicon import Lexicon
from deepboner.research.genetics.text.lookup import nearest
from deepboner.research.genetics.text.matching import find_matches, readings
from deepboner.research.genetics.text.measurements import measurements
from deepboner.research.genetics.text.negatives import NegativeLists
from deepboner.research.genetics.text.relatives import is_a_parents, relatives_words
from deepboner.research.genetics.text.words import Word, sentences

MOST_CHARACTERS = 200_000
_AFTER_A_NAME = re.compile(r" (?:[A-Z]|is\b|has\b|was born)|,? \(?\d|, (?:an?|aged?)\b|['’]s")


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

    def words_for(self, id: str, passage: str) -> str:
        """Those of a passage's words that the term's labels use, and none of the others."""
        term = self.ontology.terms[id]
        labels = [term.name, *(synonym.text for synonym in term.synonyms)]
        stems = {w.stem for label in labels for sentence in sentences(label) for w in sentence}
        written = (self._lexicon.respell(w) for sentence in sentences(passage) for w in sentence)
        words = [w for w in written if w.carries_meaning and not stems.isdisjoint(readings(w))]
        return _quote(words, passage) if words else ""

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
        negatives = NegativeLists(text)
        measured = {measurement.start: measurement for measurement in measurements(text)}
        for written in sentences(text):
            sentence = [self._lexicon.respell(word) for word in written]
            if "\n" in text[end : sentence[0].start]:
                section = []
            section = heading(sentence) or section
            end = sentence[-1].end
            if not any(word.among("relatives") for word in section):
                for clause in clauses(sentence):
                    theirs = relatives_words(clause)
                    if negatives.holds(clause):
                        denied = self._findings(clause, [], theirs, text)
                        yield from (term.model_copy(update={"present": False}) for term in denied)
                    else:
                        yield from self._findings(clause, section, theirs, text)
                    for start in dict.fromkeys(word.start for word in clause.words):
                        if start in measured and start not in theirs:
                            yield from self._term(measured[start].id, True, measured[start].words)

    def _findings(
        self, clause: Clause, section: list[Word], theirs: set[int], text: str
    ) -> Iterator[PatientTerm]:
        matches = find_matches(clause, section, self._lexicon)
        for match, status in zip(matches, statuses(clause, matches), strict=True):
            words = [clause.words[place] for place in match.places]
            if (
                status is not Status.UNSTATED
                and words[-1].start not in theirs
                and not _is_name(words[0], text)
                and not is_a_parents(clause, match.places[0])
            ):
                yield from self._term(match.id, status is Status.PRESENT, _quote(words, text))

    def _term(self, id: str, present: bool, words: str) -> Iterator[PatientTerm]:
        if current := self.ontology.current(id):
            yield PatientTerm(id=current, name=self.ontology.name(current), present=present, words=words)


def _is_name(word: Word, text: str) -> bool:
    """ "Tia is four" and "Melena Jones" report no finding."""
    capitalised = word.among("names") and text[word.start : word.end].istitle()
    return capitalised and bool(_AFTER_A_NAME.match(text, word.end))


def _quote(words: list[Word], text: str) -> str:
    """The matched words. Whatever else lies between them is left out: it may be a name or a date."""
    quote = text[words[0].start : words[0].end]
    for before, word in pairwise(words):
        if word.start >= before.end:
            gap = text[before.end : word.start]
            harmless = not any(w.carries_meaning for sentence in sentences(gap) for w in sentence)
            quote += (gap if harmless and len(gap) < 30 else " … ") + text[word.start : word.end]
    return " ".join(quote.split())
