"""The word lists that lie beside this file."""

import tomllib
from functools import cache
from importlib.resources import files

LISTS = ("grammar.toml", "rewrites.txt", "equivalents.txt")


def source(name: str) -> str:
    return files(__package__).joinpath(name).read_text(encoding="utf-8")


def lines(name: str) -> list[str]:
    return [line for line in source(name).splitlines() if line and not line.startswith("#")]


@cache
def grammar(kind: str) -> frozenset[str]:
    return frozenset(_grammar()[kind].split())


@cache
def all_grammar() -> frozenset[str]:
    return frozenset(" ".join(_grammar().values()).split())


@cache
def _grammar() -> dict[str, str]:
    return tomllib.loads(source("grammar.toml"))
