"""Findings that a growth measurement states beyond doubt: past 2 SD, or the 3rd or 97th centile."""

import re
from collections.abc import Iterator
from typing import NamedTuple

# The low and the high term of each measure.
_TERMS = {
    "head": ("HP:0000252", "HP:0000256"),
    "height": ("HP:0004322", "HP:0000098"),
    "birth_weight": ("HP:0001518", "HP:0001520"),
    "weight": ("HP:0004325", "HP:0004324"),
}
_MEASURE = re.compile(
    r"\b(?:(?P<head>head circumference|occipito-?frontal circumference|OFC|HC)|(?P<height>height|stature)"
    r"|(?P<birth_weight>birth ?weight)|(?P<weight>weight))\b(?! (?:gain|loss|velocity|for))",
    re.IGNORECASE,
)
_NUMBER = r"\d{1,2}(?:\.\d{1,2})?"
_SCORE = re.compile(
    rf"(?:(?P<bound><|>|≤|≥|below|under|less than|above|over|greater than) ?(?:the )?)?(?<![\d.])"
    rf"(?P<centile>{_NUMBER}) ?(?:st|nd|rd|th)?[ -]?(?:(?:per)?centile|%ile|(?(bound)%|(?!)))"
    rf"|(?<![\w.])(?P<sd>[-−–+]? ?{_NUMBER}) ?(?:SDS?|standard deviations?)\b(?P<side> below| above)?"
    rf"|\bz(?:[ -]score)?(?: of| ?[=:])? ?(?P<z>[-−–+]?{_NUMBER})",
    re.IGNORECASE,
)
_END = re.compile(r"[.;]\s|\n|\b(?:length|BMI|span)\b")
_REACH = 60


class Measurement(NamedTuple):
    id: str
    start: int
    words: str


def measurements(text: str) -> Iterator[Measurement]:
    for measure in _MEASURE.finditer(text):
        rest = text[measure.end() : measure.end() + _REACH]
        rest = _END.split(_MEASURE.split(rest)[0])[0]
        if (score := _SCORE.search(rest)) and (side := _side(score)) and measure.lastgroup:
            yield Measurement(
                _TERMS[measure.lastgroup][side > 0], measure.start(), f"{measure[0]} … {score[0].strip()}"
            )


def _side(score: re.Match[str]) -> int:
    """-1 below the normal range, 1 above it, and 0 inside it or when the direction is not given."""
    if score["centile"]:
        centile, bound = float(score["centile"]), (score["bound"] or "").lower()
        below = bound in ("<", "≤", "below", "under", "less than")
        above = bool(bound) and not below
        if not above and (centile < 3 or (below and centile == 3)):
            return -1
        return int(not below and (centile > 97 or (above and centile == 97)))
    value = (score["sd"] or score["z"]).strip()
    side = (score["side"] or "").strip().lower()
    if float(value.lstrip("-−–+ ")) <= 2:
        return 0
    if value[0] in "-−–" or side == "below":
        return -1
    return int(value[0] == "+" or side == "above" or bool(score["z"]))
