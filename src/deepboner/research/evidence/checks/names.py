"""What a sentence names. An invented name is in no dictionary, so each word has to earn its place."""

import re
from functools import cache, lru_cache

from anyascii import anyascii

from deepboner.research.evidence.checks.languages import ENGLISH, WORD, Language, keys_under
from deepboner.research.evidence.dictionary import dictionary
from deepboner.research.evidence.drugs import find_drugs, kind_of

# On the Zipf scale. Inflected languages spread a word over many forms, each of them rarer.
_ORDINARY_ENGLISH = 2.8
_ORDINARY = 2.3
_DERIVED_FORM = 1.8
_PART_OF_COMPOUND = 3.3
_ENDING = re.compile(
    r"(?:i[sz]ations?|ations?|ments?|ings?|ions?|ness|ively|ive|ies|ied|ally|al|ly|ed|es|e|s|y)$"
)
_SPELLINGS = [
    ("ph", "f"),
    ("th", "t"),
    ("ks", "x"),
    ("ts", "c"),
    ("ch", "c"),
    ("ae", "e"),
    ("oe", "e"),
    ("ou", "o"),
]
_LETTERS = str.maketrans("ykzj", "icci", "h'")
_CASE_ENDING = re.compile(r"(?:om|[aeiou]+s?)$")
_PLAIN_CUES = ("not", "same", "good", "bad", "up", "down", "placebo")


def drugs_named(text: str, language: Language) -> list[tuple[int, str]]:
    """Each drug with its offset. Other languages respell a name: naltrexona, налтрексон."""
    mentions = find_drugs(text)
    found = [(mention.start, mention.drug) for mention in mentions]
    if language != ENGLISH:
        for word in WORD.finditer(text):
            drug = _respelt_drugs().get(skeleton(word[0]))
            if drug and not any(mention.start <= word.start() < mention.end for mention in mentions):
                found.append((word.start(), drug))
    return sorted(found)


def strange_word(text: str, language: Language, evidence: str) -> str | None:
    """Return a word that is neither in the evidence nor an ordinary word of the language."""
    form = stem if language == ENGLISH else skeleton
    known = {form(word) for word in WORD.findall(evidence)}
    drugs = [(mention.start, mention.end) for mention in find_drugs(text)]
    for match in WORD.finditer(text):
        word = match[0]
        if word.isdigit() or form(word) in known or any(start <= match.start() < end for start, end in drugs):
            continue
        if _is_name(word, first=match.start() == 0, language=language) or not _is_ordinary(
            word.lower(), language
        ):
            return word
    return None


@lru_cache(maxsize=20_000)
def stem(word: str) -> str:
    word = word.lower().replace("iz", "is").replace("our", "or").replace("ae", "e")
    root = _ENDING.sub("", word)
    return root if len(root) > 2 else word


@lru_cache(maxsize=20_000)
def skeleton(word: str) -> str:
    """What a borrowed word keeps from one language to the next."""
    word = anyascii(word).lower()
    for spelling, plain in _SPELLINGS:
        word = word.replace(spelling, plain)
    word = re.sub(r"([a-z])\1", r"\1", word.translate(_LETTERS))
    return _CASE_ENDING.sub("", word) if len(word) > 5 else word


def _is_name(word: str, *, first: bool, language: Language) -> bool:
    """Codes and proper names. German gives every noun a capital, so there a capital tells nothing."""
    if re.fullmatch(r"\d+(?:mg|g|ml|kg)", word) or word in ("RCT", "RCTs"):
        return False
    capital = word[0].isupper() and not first and language.code != "de"
    return capital or not word.isalpha() or any(map(str.isupper, word[1:]))


def _is_ordinary(word: str, language: Language) -> bool:
    commonness = language.commonness(word)
    if commonness >= (_ORDINARY_ENGLISH if language == ENGLISH else _ORDINARY):
        return True
    if language == ENGLISH and commonness >= _DERIVED_FORM and word.endswith(("ly", "ed", "ing", "ity")):
        return True
    # The lists match by a word's beginning, which an invented name may share: so the word must also exist.
    if commonness and any(
        language.words(key).fullmatch(word) for key in (*_PLAIN_CUES, *keys_under("guarded"))
    ):
        return True
    if language.words("guarded.randomised").fullmatch(word) and len(word) < 20 and language != ENGLISH:
        return True
    return language.joins_words and any(
        min(language.commonness(word[:cut]), language.commonness(word[cut:])) >= _PART_OF_COMPOUND
        or (
            word[cut - 1] == "s"
            and min(map(language.commonness, (word[: cut - 1], word[cut:]))) >= _PART_OF_COMPOUND
        )
        for cut in range(5, len(word) - 4)
    )


@cache
def _respelt_drugs() -> dict[str, str]:
    drugs = {drug for drug in dictionary().names.values() if drug.isalpha() and kind_of(drug) != "doubtful"}
    return {key: drug for drug in sorted(drugs, reverse=True) if len(key := skeleton(drug)) > 5}
