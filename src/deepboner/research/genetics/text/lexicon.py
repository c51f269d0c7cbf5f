"""HPO's names and synonyms as sets of stems, indexed once for each release."""

import hashlib
import json
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import cache, cached_property
from typing import NamedTuple

from rapidfuzz import process
from rapidfuzz.distance import OSA

from deepboner.research.genetics.ontology import Ontology, Term
from deepboner.research.genetics.text.morphology import lemma
from deepboner.research.genetics.text.vocabulary import LISTS, all_grammar, grammar, lines, source
from deepboner.research.genetics.text.words import Word, sentences, word

# Raise it when a change to the code alters the index. Changes to the word lists are noticed.
_FORMAT = 5
_SITE = re.compile(r"Abnormality of the (.+)|Abnormal (.+) morphology")
_SHORTEST_MISSPELLING = 6


class Label(NamedTuple):
    id: str
    rank: int
    """0 for a name, 1 for an exact synonym, 2 for a looser one; more when a word was dropped."""
    depth: int
    """Of two terms that fit alike, the broader is the safer."""
    is_list: bool
    """Whether the label itself has an "and", a comma or the like."""
    stems: list[str]
    lemmas: list[str]


class Lexicon:
    def __init__(self, ontology: Ontology) -> None:
        lists = hashlib.sha256("".join(map(source, LISTS)).encode()).hexdigest()[:8]
        index = json.loads(
            ontology.release.index(f"lexicon-{_FORMAT}-{lists}.json", lambda: _index(ontology))
        )
        self.frequency: dict[str, int] = index["frequency"]
        """How many labels have each stem."""
        self.sites = frozenset[str](index["sites"])
        """Stems that name a part of the body."""
        self._rows: dict[str, str] = index["labels"]
        self._labels: dict[str, list[Label]] = {}
        self._spellings: dict[str, list[str]] = index["spellings"]
        self._english = frozenset[str](index["english"])

    def labels(self, stem: str) -> list[Label]:
        """Those whose rarest stem this is. Parsed on demand, since a text needs few of them."""
        if stem not in self._rows:
            return []
        if stem not in self._labels:
            rows = (row.split("|") for row in self._rows[stem].splitlines())
            self._labels[stem] = [
                Label(id, int(rank), int(depth), is_list == "1", stems.split(), lemmas.split())
                for id, rank, depth, is_list, stems, lemmas in rows
            ]
        return self._labels[stem]

    @cached_property
    def by_stem(self) -> dict[str, list[Label]]:
        labels = defaultdict(list)
        for rarest in self._rows:
            for label in self.labels(rarest):
                for stem in label.stems:
                    labels[stem].append(label)
        return dict(labels)

    def respell(self, written: Word, shortest: int = _SHORTEST_MISSPELLING, edits: int = 1) -> Word:
        """The word of HPO's that an unknown one is a slip for, or else the word itself."""
        known = (
            written.stem in self.frequency or written.stem in self._english or written.stem in equivalents()
        )
        if known or len(written.text) < shortest or written.text in all_grammar():
            return written
        choices = self._spellings.get(written.lemma[0], [])
        best = process.extractOne(written.lemma, choices, scorer=OSA.distance, score_cutoff=edits)
        return word(best[0], written.start, written.end)._replace(text=written.text) if best else written


@cache
def equivalents() -> dict[str, set[str]]:
    """For a stem in prose, the stems of labels that it may stand for."""
    table: dict[str, set[str]] = defaultdict(set)
    for line in lines("equivalents.txt"):
        left, _, right = line.partition(" > ")
        for written in left.split():
            table[word(written).stem] |= {word(meant).stem for meant in (right or left).split()}
    return dict(table)


def _index(ontology: Ontology) -> bytes:
    terms = [term for term in ontology.terms.values() if ontology.is_phenotype(term.id)]
    labels = [label for term in terms for label in _labels(term, len(ontology.ancestors(term.id)))]
    labels = _without_usurpers(labels, ontology)
    frequency = Counter(stem for label in labels for stem in label.stems)
    rows: dict[str, str] = defaultdict(str)
    for id, rank, depth, is_list, stems, lemmas in labels:
        rarest = min(stems, key=frequency.__getitem__)
        rows[rarest] += f"{id}|{rank}|{depth}|{is_list:d}|{' '.join(stems)}|{' '.join(lemmas)}\n"
    spellings = defaultdict(list)
    for spelling, _ in Counter(spelling for label in labels for spelling in label.lemmas).most_common():
        spellings[spelling[0]].append(spelling)
    # The definitions serve as a dictionary of correctly spelt words.
    english = set(re.findall("[a-z]{5,}", " ".join(ontology.definitions.values()).lower()))
    sites = (_words(site[1] or site[2]) for term in terms if (site := _SITE.fullmatch(term.name)))
    index = {
        "labels": rows,
        "frequency": frequency,
        "spellings": spellings,
        "english": sorted({word(text).stem for text in english} - set(frequency)),
        "sites": sorted(
            {words[-1].stem for words in sites if words} | {word(w).stem for w in grammar("sites")}
        ),
    }
    return json.dumps(index).encode()


def _labels(term: Term, depth: int) -> Iterator[Label]:
    seen = set()
    texts = [(0, term.name), *((1 if s.scope == "EXACT" else 2, s.text) for s in term.synonyms)]
    for rank, text in sorted(texts):
        # HPO gives "bone tarsal" and the like as synonyms of fractures.
        if text.startswith("bone ") and term.name.startswith("Fractured"):
            continue
        words = _words(text)
        is_list = any(w.among("joins") or w.among("breaks") for w in words)
        meant = [w for w in words if w.carries_meaning]
        distinct = list({w.stem: w for w in meant}.values())
        if len(distinct) <= 2 and len(distinct) < len(meant) - 1:
            continue
        for form, penalty in _forms(distinct):
            lemmas = [w.lemma for w in form]
            if form and (key := frozenset(lemmas)) not in seen and not _is_ambiguous(lemmas):
                seen.add(key)
                yield Label(term.id, rank + penalty, depth, is_list, [w.stem for w in form], lemmas)


def _without_usurpers(labels: list[Label], ontology: Ontology) -> list[Label]:
    """A synonym in the very words of a broader term's name says no more than that name."""
    named = {frozenset(label.lemmas): label.id for label in labels if label.rank == 0}
    return [
        label
        for label in labels
        if label.rank == 0 or named.get(frozenset(label.lemmas)) not in ontology.ancestors(label.id)
    ]


def _forms(words: list[Word]) -> Iterator[tuple[list[Word], int]]:
    """A label in full, and without the words that writers leave out."""
    yield words, 0
    for kind, penalty in [("formal", 1), ("dispensable", 4)]:
        words = [w for w in words if not w.among(kind)]
        # "Abnormal jaw muscle" says more than "abnormal jaw"; "low muscle tone" no more than "low tone".
        if len(words) > 1 and (kind == "formal" or not any(w.among("vague") for w in words)):
            yield words, penalty


def _is_ambiguous(lemmas: list[str]) -> bool:
    return len(lemmas) == 1 and lemmas[0] in map(lemma, grammar("ambiguous"))


def _words(label: str) -> list[Word]:
    return [w for sentence in sentences(label) for w in sentence]
