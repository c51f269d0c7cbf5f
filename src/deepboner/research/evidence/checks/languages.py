"""The languages in which code can check a sentence, and the words that it goes by in each."""

import re
import tomllib
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from wordfreq import zipf_frequency

WORD = re.compile(r"[^\W_]+")


@dataclass(frozen=True)
class Language:
    code: str

    @property
    def name(self) -> str:
        return str(_tables()[self.code]["name"])

    @property
    def joins_words(self) -> bool:
        return bool(_tables()[self.code].get("compounds"))

    def words(self, key: str) -> re.Pattern[str]:
        """Matches lower-case text. English is always included, since a model may slip into it."""
        return _pattern(self.code, key)

    def has(self, key: str, text: str) -> bool:
        return self.words(key).search(text) is not None

    def counting_words(self) -> dict[str, int]:
        return _counting_words(self.code)

    def fits_better_than(self, other: "Language", text: str) -> bool:
        words = WORD.findall(text)[:100]
        return sum(map(self.commonness, words)) > sum(map(other.commonness, words)) + 2

    def commonness(self, word: str) -> float:
        """On the Zipf scale: 3 is once in a million words, and 0 is never seen."""
        return float(zipf_frequency(word, self.code))


ENGLISH = Language("en")


def language_named(name: str) -> Language | None:
    wanted = name.strip().lower()
    return next(
        (Language(code) for code, table in _tables().items() if wanted in (code, table["name"].lower())), None
    )


def keys_under(group: str) -> list[str]:
    return [f"{group}.{key}" for key in _tables()["en"][group]]


@cache
def _tables() -> dict[str, Any]:
    return tomllib.loads(Path(__file__).with_name("languages.toml").read_text(encoding="utf-8"))


def _entries(code: str, key: str) -> list[str]:
    group, _, member = key.partition(".")
    value = _tables()[code].get(group, "")
    return str(value.get(member, "") if member else value).split()


@cache
def _pattern(code: str, key: str) -> re.Pattern[str]:
    entries = set(_entries(code, key)) | (set(_entries("en", key)) - set(_entries(code, "not_english")))
    choices = (
        re.escape(entry).replace(r"\*", r"\w{0,30}").replace("_", " +")
        + ("" if entry.endswith("'") else r"\b")
        for entry in sorted(entries, key=lambda entry: (-len(entry), entry))
    )
    return re.compile(rf"\b(?:{'|'.join(choices)})")


@cache
def _counting_words(code: str) -> dict[str, int]:
    english = {word: value for value, word in enumerate(_entries("en", "counting"), 2)}
    own = {
        word: value for value, forms in enumerate(_entries(code, "counting"), 2) for word in forms.split("|")
    }
    return {word: value for word, value in english.items() if word not in _entries(code, "not_english")} | own
