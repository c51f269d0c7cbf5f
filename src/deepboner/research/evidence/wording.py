"""The word lists and patterns in `words/`, each loaded when first used."""

import re
import tomllib
from functools import cache
from importlib.resources import files
from typing import Any

_PLAIN = str.maketrans("‐‑‒–−’·\xa0\u2009\u202f\u2002\u2003\u200aİ", "-----'.      i")
_WORD = re.compile(r"[^\W_]+")


@cache
def word_file(name: str) -> dict[str, Any]:
    return tomllib.loads((files(__package__) / "words" / f"{name}.toml").read_text(encoding="utf-8"))


def listed(text: str) -> list[str]:
    return [item.strip() for item in text.split(",") if item.strip()]


@cache
def cue(name: str) -> re.Pattern[str]:
    """The pattern `file.key`, which matches whole words of folded text.

    In the file, alternatives are separated by a line break or by a bar with a space on each side.
    """
    file, key = name.split(".")
    return re.compile(rf"(?<![a-z0-9])(?:{alternatives(word_file(file)[key])})(?![a-z])")


def alternatives(text: str) -> str:
    return "|".join(part for line in text.strip().splitlines() for part in line.split(" | "))


def fold(text: str) -> str:
    """Lower case with plain dashes and spaces. Every character keeps its offset."""
    return text.lower() if text.isascii() else text.translate(_PLAIN).lower()


def key_of(name: str) -> str:
    """A name without its case and punctuation, so that "L-Dopa" and "l dopa" are the same."""
    return " ".join(_WORD.findall(name.lower()))
