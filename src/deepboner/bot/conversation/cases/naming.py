"""Which of a case's genes or diseases a message means."""

import re

from deepboner.bot.conversation.cases.results import leaders
from deepboner.bot.conversation.cases.wording import pattern
from deepboner.research.evidence.checks.languages import ENGLISH
from deepboner.research.followup.asking import places_in
from deepboner.research.genetics.case import CaseResult
from deepboner.research.genetics.geneticist import Geneticist
from deepboner.research.genetics.matches import DiseaseMatch

_EVERYDAY_WORD = 3.3
_GENERIC = {"syndrome", "disease", "disorder", "type", "and", "with", "of", "s"}


def genes_in(text: str, result: CaseResult, engine: Geneticist) -> list[str]:
    """By symbol, or by place: "the second one". A symbol that HPO lacks counts if the VCF has it."""
    ranked = [match.gene for match in leaders(result)]
    suspects = [candidate.gene for candidate in result.variants.candidates] if result.variants else []
    known = {gene.upper(): gene for gene in (*engine.profiles.gene_number, *suspects)}
    named = [
        known[word.upper()]
        for word in re.findall(r"[\w-]+", text)
        # "Was", "set" and "rest" are genes too.
        if word.upper() in known and (word.isupper() or not word.isalpha() or _is_no_word(word))
    ]
    return list(dict.fromkeys(named or [ranked[place] for place in places_in(text, len(ranked))]))


def symbols_in(text: str) -> list[str]:
    return pattern("talk", "symbol").findall(text)


def disease_in(text: str, result: CaseResult) -> DiseaseMatch | None:
    """The ranked disease with the longest name that the text holds, with or without its subtype's number."""
    said = _words(text)
    ranked = [*result.differential, *(disease for match in leaders(result) for disease in match.diseases)]

    def fit(disease: DiseaseMatch) -> int:
        name = _words(disease.name)
        numbers = {word for word in name if word[0].isdigit()}
        if disease.id.lower() in text.lower():
            return 1000
        other_subtype = any(word[0].isdigit() for word in said) and not numbers <= said
        return len(name & said) if name - numbers <= said and not other_subtype else 0

    best = max(ranked, key=fit, default=None)
    return best if best and fit(best) else None


def _words(text: str) -> set[str]:
    return set(re.findall(r"[^\W_]+", text.lower())) - _GENERIC


def _is_no_word(word: str) -> bool:
    return ENGLISH.commonness(word) < _EVERYDAY_WORD
