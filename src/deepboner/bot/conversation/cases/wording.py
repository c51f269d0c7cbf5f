"""The patterns of `wording.toml`."""

import re
import tomllib
from functools import cache
from pathlib import Path


@cache
def pattern(section: str, name: str) -> re.Pattern[str]:
    return re.compile(_any_of(_file()[section][name]), re.IGNORECASE)


@cache
def forms(section: str, name: str) -> list[re.Pattern[str]]:
    """One pattern a line, since the lines name the same groups."""
    return [re.compile(_any_of(line), re.IGNORECASE) for line in _file()[section][name].strip().splitlines()]


def names(section: str) -> list[str]:
    return list(_file()[section])


def _any_of(value: str) -> str:
    lines = "|".join(value.strip().splitlines())
    return "(?:" + re.sub(r"(?<!\?P)<([a-z]+)>", lambda part: _any_of(_file()["parts"][part[1]]), lines) + ")"


@cache
def _file() -> dict[str, dict[str, str]]:
    return tomllib.loads(Path(__file__).with_name("wording.toml").read_text(encoding="utf-8"))
