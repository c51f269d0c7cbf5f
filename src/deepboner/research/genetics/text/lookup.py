"""The terms nearest to a phrase, for a person or a model to choose among."""

import heapq
import math

from deepboner.research.genetics.text.lexicon import Lexicon, equivalents
from deepboner.research.genetics.text.words import sentences

_MOST_WORDS = 20
_LEAST_LIKENESS = 0.3
_EQUIVALENT = 0.8


def nearest(phrase: str, lexicon: Lexicon, limit: int) -> list[str]:
    """Ids, by the share of words that a label and the phrase have in common; rare words count for more."""
    written = [word for sentence in sentences(phrase) for word in sentence if word.carries_meaning]
    words = [lexicon.respell(w, shortest=5, edits=1 if len(w.text) < 8 else 2) for w in written[:_MOST_WORDS]]
    stems = {word.stem for word in words}
    lemmas = {word.lemma for word in words}
    credit = {other: _EQUIVALENT for stem in stems for other in equivalents().get(stem, ())}
    credit |= dict.fromkeys(stems, 1.0)

    def weight(stem: str) -> float:
        return math.log(50_000 / (lexicon.frequency.get(stem, 0) + 10))

    asked = sum(map(weight, stems))
    scores: dict[str, float] = {}
    for label in (label for stem in credit for label in lexicon.by_stem.get(stem, ())):
        common = min(asked, sum(weight(stem) * credit.get(stem, 0) for stem in label.stems))
        likeness = 2 * common / (asked + sum(map(weight, label.stems)))
        if likeness >= _LEAST_LIKENESS:
            score = likeness + 0.05 * lemmas.issuperset(label.lemmas) - 0.01 * label.rank
            scores[label.id] = max(score, scores.get(label.id, 0))
    return heapq.nsmallest(limit, scores, key=lambda id: (-scores[id], id))
