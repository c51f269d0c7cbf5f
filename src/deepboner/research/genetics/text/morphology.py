"""Brings the spellings, plurals and derived forms of a word together.

General-purpose stemmers do not join Greek and Latin pairs (stenosis and stenotic, hypoplasia and
hypoplastic), and they do join "negative" to "negativism".
"""

import re
from functools import lru_cache

from deepboner.research.genetics.text.vocabulary import grammar

_BRITISH = [
    (re.compile(pattern), american)
    for pattern, american in [
        (r"ae(?=[a-z]{2})|(?<!^t)oe(?=[a-z]{2}|a$)", "e"),
        (r"(?<=[a-z]{3})our", "or"),
        (r"(?<=[a-z]{3})is(?=ed$|ation|ing$)", "iz"),
        (r"(?<=[tb])re(?=s?$)", "er"),
        ("sulph", "sulf"),
        ("leuco", "leuko"),
    ]
]
_PLURALS = [
    (re.compile(pattern), singular)
    for pattern, singular in [
        (r"(?<=..)ies$", "y"),
        (r"(?<=..oma)ta$", ""),
        (r"(?<=...)oses$", "osis"),
        (r"(?<=[a-z]{3})ae$", "a"),
        (r"(?:(?<=ss|sh)|(?<=[^a]ch)|(?<=x))es$", ""),
        (r"(?<=..[^siu])s$", ""),
    ]
]
_ENDINGS = [
    (re.compile(pattern), root)
    for pattern, root in [
        (r"(?<=...)iv(e|ity|ely|eness)$", "ive"),
        (r"plas(ia|tic)$", "plas"),
        (r"(?<=..)o(sis|tic|sed)$", "osis"),
        (r"(?<=...)itic$", "itis"),
        (r"(?<=...)etic$", "es"),
        (r"(?<=..)(ab|ib)(le|ility)$", "abl"),
        (r"(?<=..[cb])(le|ular)$", "ul"),
        (r"(?<=..)ul(e|ar|a|um|us|i)$", "ul"),
        (r"(?<=...)([ae])n(t|ce|cy|tly)$", "ent"),
        (r"(?<=..m)atous$", ""),
        (r"(?<=[a-z]{3}[^eis])en(ed|ing)$", ""),
    ]
]
_SUFFIX = re.compile(
    r"([a-z]{3,}?)"
    r"(?:ization|ized|ation|ating|ated|ate|ically|ical|ally|edly|ely|ness|ment|ity|ism|ion|ing|ial|eal|ous|ary"
    r"|ed|ic|ia|al|um|us|os|is|(?<=[dmrtwpghns])ly|y|e|a|i)"
)
_DOUBLED = re.compile(r"([a-z])\1$")


@lru_cache(maxsize=50_000)
def lemma(word: str) -> str:
    """The American singular of a lower-case word."""
    for pattern, american in _BRITISH:
        word = pattern.sub(american, word)
    for pattern, singular in _PLURALS:
        if pattern.search(word):
            return pattern.sub(singular, word)
    return word


@lru_cache(maxsize=50_000)
def stem(singular: str) -> str:
    if singular in grammar("unstemmed"):
        return singular
    for pattern, root in _ENDINGS:
        if pattern.search(singular):
            return pattern.sub(root, singular)
    match = _SUFFIX.fullmatch(singular)
    return _DOUBLED.sub(r"\1", match[1] if match else singular)
