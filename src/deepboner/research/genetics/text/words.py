"""Splits prose, and HPO's labels in the same way, into sentences of normalised words."""

import re
import unicodedata
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from deepboner.research.genetics.text.morphology import lemma, stem
from deepboner.research.genetics.text.vocabulary import grammar, lines

# A line break after a long line is where the text was wrapped; after a short one, it ends an entry.
_TOKEN = re.compile(
    r"(?P<skip>['’]s\b|\b(?:e\.g|i\.e|vs|dr|approx|fig)\.|(?<=\d),(?=\d)"
    r"|(?<=[^\n]{55}[a-z,])\r?\n(?=[a-z])|\bID(?= ?#? ?\w{0,4}\d{3}))"
    r"|(?<!\w)[-+]ve\b"
    r"|\b[a-z]{2,6}n['’]t\b|\b[whs]/[op]?(?![a-z])"
    r"|\d{1,9}\.\d{1,9}|[^\W_]{1,60}|[.;:,/&()\[\]!?\n•|—]",
    re.IGNORECASE,
)
_QUERY = re.compile(r"(?<![^\s(,])\?[a-zA-Z]")
_SENTENCE_ENDS = frozenset(".!?\n•|")


class Word(NamedTuple):
    text: str
    """In lower case."""
    lemma: str
    stem: str
    start: int
    end: int

    def among(self, kind: str) -> bool:
        words = grammar(kind)
        return self.text in words or self.lemma in words

    @property
    def carries_meaning(self) -> bool:
        return not (self.among("function") or self.among("joins") or self.among("breaks"))


def word(text: str, start: int = 0, end: int = 0) -> Word:
    return Word(text, lemma(text), stem(lemma(text)), start, end)


def sentences(text: str) -> Iterator[list[Word]]:
    sentence: list[Word] = []
    for token in _TOKEN.finditer(text):
        if token["skip"] and not (token["skip"].isspace() and text[token.end()].isupper()):
            continue
        if token[0] == "?" and _QUERY.match(text, token.start()):
            sentence.append(word("query", token.start(), token.end()))
        elif token[0][-1] not in _SENTENCE_ENDS:
            _append(sentence, _plain(token[0]), token.start(), token.end())
        elif sentence:
            yield _rewrite(sentence, text)
            sentence = []
    if sentence:
        yield _rewrite(sentence, text)


def _plain(token: str) -> str:
    if not token.isascii():
        letters = unicodedata.normalize("NFKD", token.replace("’", "'"))
        token = "".join(letter for letter in letters if not unicodedata.combining(letter))
    token = token.lower()
    return "not" if token.endswith("n't") else {"-ve": "negative", "+ve": "positive"}.get(token, token)


def _append(sentence: list[Word], text: str, start: int, end: int) -> None:
    """Close up a detached prefix, so that "pre-auricular" is "preauricular"."""
    last = sentence[-1] if sentence else None
    if last and last.text in grammar("prefixes") and start - last.end == 1 and word(text).carries_meaning:
        sentence[-1] = word(last.text + text, last.start, end)
    else:
        sentence.append(word(text, start, end))


def _rewrite(sentence: list[Word], text: str) -> list[Word]:
    phrases, abbreviations = _rewrites()
    rewritten: list[Word] = []
    at = 0
    while at < len(sentence):
        first = sentence[at]
        size, new = 1, abbreviations.get(text[first.start : first.end].removesuffix("s"))
        if f"[{first.text}]" in abbreviations and _is_whole_item(sentence, at):
            new = abbreviations[f"[{first.text}]"]
        for old, replacement in phrases.get(first.lemma, ()):
            if old == [w.lemma for w in sentence[at : at + len(old)]]:
                size, new = len(old), replacement
                break
        end = sentence[at + size - 1].end
        if new and rewritten and rewritten[-1].text == new[0]:
            new = new[1:] or new
        rewritten += [word(part, first.start, end) for part in new] if new else [first]
        at += size
    return rewritten


def _is_whole_item(sentence: list[Word], at: int) -> bool:
    """As in "she has fits", and not in "the picture fits", "fits of laughter" or "the ears are floppy"."""
    before = [
        w for w in sentence[max(0, at - 4) : at] if not w.among("qualifiers") and not w.among("degrees")
    ]
    while before and (before[-1].among("having") or before[-1].among("negations")):
        before.pop()
    opens = not before or any(map(before[-1].among, ("joins", "breaks", "pronouns", "patient", "leads")))
    after = sentence[at + 1 : at + 2]
    return opens and all(
        any(map(w.among, ("breaks", "trails", "patient"))) or w.text.isdigit() for w in after
    )


@cache
def _rewrites() -> tuple[dict[str, list[tuple[list[str], list[str]]]], dict[str, list[str]]]:
    phrases: dict[str, list[tuple[list[str], list[str]]]] = {}
    abbreviations = {}
    for line in lines("rewrites.txt"):
        forms, _, new = line.partition(" = ")
        for form in forms.split(", "):
            if form.islower() and form[0] != "[":
                old = [lemma(part) for part in form.split()]
                phrases.setdefault(old[0], []).append((old, new.split()))
            else:
                abbreviations[form] = new.split()
    for options in phrases.values():
        options.sort(key=lambda option: -len(option[0]))
    return phrases, abbreviations
