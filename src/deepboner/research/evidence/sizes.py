"""How many people took part in a study, from its folded sentences."""

import re
from functools import cache

from deepboner.research.evidence.findings import Design
from deepboner.research.evidence.wording import alternatives, word_file

_ARM = re.compile(r"\bn ?= ?(\d{1,3}(?:,\d{3})+|\d{1,7})")
_ALLOCATED = re.compile(r"randomi[sz]ed|randomly|assigned|allocated")
_NOT_ENROLLED = re.compile(r"screened|for eligibility|million|worldwide|annually|each year|prevalence")
_LEAST_RANDOMISED = 6


def gives_size(text: str) -> bool:
    return bool(_counted().search(text) or _ARM.search(text))


def study_size(sentences: list[str], design: Design) -> int | None:
    """The number allocated if a sentence gives it, else the most people who were not just screened."""
    allocated, others = [], []
    for text in sentences:
        counts = [_value(match[1]) for match in _counted().finditer(text)]
        arms = _sum_of_arms(text)
        if not _ALLOCATED.search(text):
            others += [] if _NOT_ENROLLED.search(text) else [*counts, arms]
        elif stated := [_value(match[1]) for match in _randomised().finditer(text)]:
            # "120 were assigned to the drug and 118 to placebo" gives the arms one by one.
            rest = re.findall(r"\b(?:and|,) (\d{1,6}) (?:[a-z]+ ){0,3}?to ", text)
            allocated.append(max(stated[0] + sum(map(int, rest)), arms))
        else:
            allocated.append(max([*counts, arms]))
    if design == "case_report":
        return next((count for count in others if 0 < count < _LEAST_RANDOMISED), 1)
    if design != "randomised_trial":
        return max(allocated + others, default=0) or None
    # A small number in a trial is more likely a count of events.
    sizes = (max(counts, default=0) for counts in (allocated, others))
    return next((size for size in sizes if size >= _LEAST_RANDOMISED), None)


def _sum_of_arms(text: str) -> int:
    arms = [_value(arm) for arm in _ARM.findall(text)]
    # A total may stand beside its parts: "(n = 80) to drug (n = 40) or placebo (n = 40)".
    return max(arms) if len(arms) > 2 and 2 * max(arms) == sum(arms) else sum(arms)


@cache
def _numbers() -> dict[str, int]:
    words = word_file("study")
    units = {word: value for value, word in enumerate(words["units"].split(), 1)}
    return units | {word: 10 * value for value, word in enumerate(words["tens"].split(), 2)}


def _number() -> str:
    word = "|".join([*sorted(_numbers(), key=len, reverse=True), "hundred", "thousand"])
    figures = r"\d{1,3}(?:[, ]\d{3}){1,2}|\d{1,7}"
    label = r"(?<!type )(?<!phase )(?<!stage )(?<!grade )(?<!aged )(?<!week )(?<![=<>≥≤] )"
    year = r"(?!(?<=ber |ary |rch |ril |may |une |uly |ust | in |and )(?:19|20)\d\d\b)"
    return rf"(?<![\w.,<>=-]){label}{year}({figures}|(?:{word})(?:(?:[ -]| and )(?:{word})){{0,6}})"


def _described(most: int) -> str:
    """The words between a number and the people that it counts."""
    other = alternatives(word_file("study")["not_people"])
    return (
        rf"(?:(?!(?:{other})\b)(?:(?:type|grade|class) \d(?: (?:and|or) \d)?|[a-z][\w'/-]*),? ){{0,{most}}}?"
    )


@cache
def _counted() -> re.Pattern[str]:
    people = alternatives(word_file("study")["counted"])
    return re.compile(rf"{_number()} (?!and |or ){_described(7)}(?:{people})\b")


@cache
def _randomised() -> re.Pattern[str]:
    verb = r"(?:were|underwent) (?:random|assigned|allocated)"
    return re.compile(rf"{_number()} (?:\([\d.%]+\) )?{_described(3)}{verb}")


def _value(number: str) -> int:
    if number[0].isdigit():
        return int(re.sub(r"\D", "", number))
    total = current = 0
    for word in re.findall(r"[a-z]+", number):
        if word == "thousand":
            total, current = max(current, 1) * 1000, 0
        elif word == "hundred":
            current = max(current, 1) * 100
        else:
            current += _numbers().get(word, 0)
    return total + current
