"""Finding medicines in text, each under one generic name."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from rapidfuzz import process
from rapidfuzz.distance import DamerauLevenshtein

from deepboner.research.evidence.dictionary import Dictionary, Kind, dictionary, drug_words, has_stem
from deepboner.research.evidence.wording import cue, fold, key_of

_WORD = re.compile(r"[^\W_]+")
_JOINERS = frozenset([" ", "-", "/", "'", ". ", " / ", "+"])


class Mention(NamedTuple):
    start: int
    end: int
    drug: str


def find_drugs(text: str) -> list[Mention]:
    return [mention for mention in find_chemicals(text) if kind_of(mention.drug) != "doubtful"]


def find_chemicals(text: str) -> list[Mention]:
    """Drugs, and also chemicals that are drugs only if the text shows that they were given."""
    folded = fold(text)
    return [mention for mention in _scan(folded, dictionary()) if not _is_body_chemical(folded, mention)]


def generic_name(name: str) -> str | None:
    """The generic name for a brand, salt or other spelling. None unless it names exactly one drug."""
    folded = fold(name)
    mentions = list(_scan(folded, dictionary()))
    if len({mention.drug for mention in mentions}) != 1 or kind_of(mentions[0].drug) == "doubtful":
        return None
    rest = key_of(folded[: mentions[0].start] + " " + folded[mentions[-1].end :]).split()
    # Biological drugs carry a suffix of four letters in the US: lecanemab-irmb.
    if len(rest) == 1 and re.fullmatch(r"-[a-z]{4}", folded[mentions[-1].end :]):
        return mentions[0].drug
    return mentions[0].drug if set(rest) <= drug_words("forms") | drug_words("salts") else None


def kind_of(drug: str) -> Kind | None:
    """None for a drug that the dictionary lacks."""
    return dictionary().kinds.get(drug)


def other_names(drug: str) -> list[str]:
    if code := re.fullmatch(r"([A-Z]{2,5})(\d{3,7}[A-Z]?)", drug):
        return [f"{code[1]}-{code[2]}"]
    return dictionary().synonyms.get(drug, [])[:4]


def closest_drug(word: str, slips: int | None = None) -> str | None:
    """The marketed drug that a misspelt word most likely means: one slip away, or two in a long word."""
    key = key_of(word)
    if len(key) < 6:
        return None
    known = dictionary()
    names = [
        drug for drug, kind in known.kinds.items() if drug[0] == key[0] and kind not in ("doubtful", "named")
    ]
    most = slips or 1 + (len(key) > 9)
    match = process.extractOne(key, names, scorer=DamerauLevenshtein.distance, score_cutoff=most)
    return match[0] if match else None


def _scan(folded: str, known: Dictionary) -> Iterator[Mention]:
    words = list(_WORD.finditer(folded))
    taken = 0
    for index, word in enumerate(words):
        if index < taken:
            continue
        first = word[0]
        drug, length = _longest_name(folded, words, index, known) if first in known.longest else (None, 1)
        if drug is None and has_stem(first) and first not in drug_words("not_drugs"):
            drug = _unlisted(first)
        if drug is not None:
            taken = index + length
            while (
                taken < len(words)
                and words[taken][0] in drug_words("salts")
                and _joined(folded, words, taken)
            ):
                taken += 1
            yield Mention(word.start(), words[taken - 1].end(), drug)


@lru_cache(maxsize=4096)
def _unlisted(word: str) -> str | None:
    """A word that is built like a drug's name may be a misprint of one, a metabolite, or a new drug."""
    if word.startswith(("nor", "hydroxy", "desmethyl", "demethyl", "dehydro", "desethyl")):
        return None
    return closest_drug(word, slips=1) or word


def _longest_name(
    folded: str, words: list[re.Match[str]], index: int, known: Dictionary
) -> tuple[str | None, int]:
    key = words[index][0]
    best = known.names.get(key), 1
    for following in range(index + 1, min(index + known.longest[key], len(words))):
        if not _joined(folded, words, following):
            break
        key += " " + words[following][0]
        if key in known.names:
            best = known.names[key], following - index + 1
    return best


def _joined(folded: str, words: list[re.Match[str]], index: int) -> bool:
    return folded[words[index - 1].end() : words[index].start()] in _JOINERS


def _is_body_chemical(folded: str, mention: Mention) -> bool:
    """As in "insulin resistance", "serum zinc" and "vitamin A deficiency"."""
    # "Mammalian target of rapamycin" is a protein.
    if folded.endswith("target of ", 0, mention.start) and mention.drug == "sirolimus":
        return True
    if kind_of(mention.drug) not in ("natural", "supplement", "doubtful"):
        return False
    return bool(
        cue("mentions.measured_after").match(folded, mention.end + 1)
        or cue("mentions.measured_before").search(folded[max(0, mention.start - 30) : mention.start])
    )
