"""Effect sizes, confidence intervals and p-values in folded text."""

import re
from typing import Literal, NamedTuple

_NUMBER = r"[-+]?(?:\d{1,6}(?:\.\d{1,6})?|\.\d{1,6})"
_P_VALUE = re.compile(
    r"\bp(?:[ -]?values?)?\s{0,2}(?P<sign>[<>=≤≥⩽]|< ?or ?=|less than|greater than|of)"
    r"\s{0,2}=?\s?(?P<value>0?\.\d+|1\.0+)"
    r"|(?P<ns>\bn\.?s\b\.?(?=[);,]))"
)
_INTERVAL = re.compile(
    r"(?:\b9[05](?:\.\d)? ?(?:%|percent) ?(?:ci|cri|cl|confidence (?:interval|limit)s?)"
    r"|\bci|confidence interval)"
    rf"(?: ?[\[(]ci[\])])?[ ,:=]{{0,3}}(?:of |from )?[\[(]?"
    rf"(?P<low>{_NUMBER})%? ?(?:to|-|,|;|~) ?(?P<high>{_NUMBER})%?"
)
_MEASURE = re.compile(
    r"\b(?:(?P<hazard>hazard ratio|a?hr)|(?P<ratio>(?:odds|risk|rate) ratio|relative risk(?! reduction)"
    r"|a?or(?= ?[\]=:,]| \d\.\d)|a?rr|irr)"
    r"|(?P<difference>differences?|[sw]?md|effect size))\b"
)
_PAIR = re.compile(
    rf"(?<![\w.])(?P<first>{_NUMBER})(?: ?%| [a-z/]{{1,8}})?(?: ?(?:±|\+/-) ?[\d.]{{1,8}})?"
    rf"(?: [a-z/%]{{1,8}})?"
    rf"(?: (?:in|for|with|of) (?:[a-z-]{{1,20}} ){{0,3}}[a-z-]{{1,20}})?"
    rf",? (?:vs\.?|versus|v\.?|compared (?:with|to)) (?P<second>{_NUMBER})"
)


class Estimate(NamedTuple):
    start: int
    end: int
    kind: Literal["hazard", "ratio", "difference"]
    side: int
    """1 when the whole interval lies above no effect, -1 when below, and 0 when it includes no effect."""


def estimates(text: str) -> list[Estimate]:
    """Comparisons between arms that come with an interval. An interval around a plain rate is left out."""
    found = []
    start = 0
    for interval in _INTERVAL.finditer(text):
        measures = list(_MEASURE.finditer(text, max(start, interval.start() - 90), interval.start()))
        start = interval.end()
        low, high = sorted([float(interval["low"]), float(interval["high"])])
        if not measures:
            continue
        measure = measures[-1]
        # In "hazard ratio [HR]" the passage starts at the words.
        if len(measures) > 1 and measure.start() - measures[-2].end() < 3:
            measure = measures[-2]
        kind: Literal["hazard", "ratio", "difference"] = (
            "hazard" if measure["hazard"] else "ratio" if measure["ratio"] else "difference"
        )
        null = 0 if kind == "difference" else 1
        found.append(Estimate(measure.start(), interval.end(), kind, (low > null) - (high < null)))
    return found


def p_values(text: str) -> list[bool]:
    """For each p-value, whether it is significant at 0.05."""
    return [_is_significant(match) for match in _P_VALUE.finditer(text)]


def _is_significant(match: re.Match[str]) -> bool:
    return (
        not match["ns"] and match["sign"] not in (">", "≥", "greater than") and float(match["value"]) <= 0.05
    )


def significance(text: str) -> list[bool]:
    return p_values(text) or [estimate.side != 0 for estimate in estimates(text)]


def first_is_larger(text: str) -> bool | None:
    """For "45% vs 20%", how the two figures compare. None without such a pair."""
    pair = _PAIR.search(text)
    if not pair or pair["first"].startswith("-") or float(pair["first"]) == float(pair["second"]):
        return None
    return float(pair["first"]) > float(pair["second"])


def effect_span(text: str) -> tuple[int, int] | None:
    """Where the figures that best state the effect stand."""
    if found := estimates(text):
        start, end = found[0].start, found[0].end
        closing = (
            text.count("(", start, end)
            + text.count("[", start, end)
            - len(re.findall(r"[)\]]", text[start:end]))
        )
        return start, end + (closing > 0 and text[end : end + 1] in (")", "]"))
    for bracket in re.finditer(r"\(([^()]{5,80})\)", text):
        if _PAIR.search(bracket[1]):
            return bracket.span(1)
    match = _P_VALUE.search(text)
    return match.span() if match and not match["ns"] else None
