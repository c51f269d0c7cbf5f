"""The quantities in a text, whether in digits or in words, each with its unit."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from deepboner.research.evidence.checks.languages import ENGLISH, WORD, Language, keys_under
from deepboner.research.evidence.checks.names import drugs_named

_DIGITS = re.compile(r"(?P<bound>[<>≤≥] ?=? ?)?(?P<value>(?:\d+|(?<![\w.])(?=\.\d))(?:[.,]\d+)*)")
_SPACED_THOUSANDS = re.compile(r"(?<![\w.,])([1-9]\d{0,2}) (\d{3})\b")
_MEASURE = re.compile(r"[ -]?(%|(?:mg|mcg|μg|ug|g|kg|ml|iu|mmol|mmhg|fold|times)\b)")
_SAME_MEASURE = {"%": "units.percent", "mcg": "μg", "ug": "μg", "times": "fold"}
_RANGE = re.compile(r" ?(?:-|±|\+/-|to|and|or|vs\.?|versus|,) ?-?\d[\d.]*")
_DOSE = re.compile(
    r"(?<![\w.,])\d[\d.,]{0,8}(?:(?: or | and | to | ?- ?)\d[\d.,]{0,8}){0,3} ?(?:mg|mcg|μg|g|iu)\b(?:/\w+)?"
)
_NAME_BEFORE = re.compile(r"[\w-]+ (?:\(|at )?")


class Quantity(NamedTuple):
    value: str
    unit: str | None = None
    bound: str = ""


def unsupported_quantity(text: str, language: Language, evidence: str, studies: int) -> bool:
    """Both texts are in lower case. `studies` counts the cited records, as a sentence may."""
    known = set(_quantities(evidence, ENGLISH)) | {Quantity(str(studies), "units.studies")}
    return not all(any(_covers(have, said) for have in known) for said in _quantities(text, language))


def reorders_figures(text: str, language: Language, quote: str) -> bool:
    """Whether the figures of two arms may have changed places: the quote has both, in another order."""
    quoted = [each for each in _quantities(quote, ENGLISH) if each.value[0].isdigit()]
    said = list(_quantities(text, language))
    for unit in {each.unit for each in quoted}:
        values = [each.value for each in quoted if each.unit == unit]
        ahead = iter(values)
        if not all(each.value in ahead for each in said if each.unit == unit and each.value in values):
            return True
    return False


def borrows_dose(text: str, language: Language, drug: str, evidence: str) -> bool:
    """Whether a dose that the evidence gives only beside other drugs has been given to this one."""
    known = list(_doses(evidence, ENGLISH))
    for value, beside in _doses(text, language):
        owners = {owner for other, owner in known if other == value}
        if owners and not owners & {None, beside or drug}:
            return True
    return False


def _doses(text: str, language: Language) -> Iterator[tuple[str, str | None]]:
    """Each dose, with the drug whose name stands next to it."""
    drugs = drugs_named(text, language)
    for dose in _DOSE.finditer(text):
        before = (drug for at, drug in drugs if _NAME_BEFORE.fullmatch(text, at, dose.start()))
        after = (drug for at, drug in drugs if text[dose.end() : at] in (" ", " of ", " de "))
        beside = next(before, None) or next(after, None)
        for digits in _DIGITS.finditer(dose[0]):
            yield _value(digits["value"], language), beside


def _covers(have: Quantity, said: Quantity) -> bool:
    if have.value != said.value or (said.bound and said.bound != have.bound):
        return False
    if said.unit == have.unit:
        return True
    if said.unit is None:
        return have.unit != "units.studies"
    return have.unit is None and said.unit not in ("units.percent", "units.studies")


def _quantities(text: str, language: Language) -> Iterator[Quantity]:
    text = _SPACED_THOUSANDS.sub(r"\1\2", text)
    for match in _DIGITS.finditer(text):
        bound = (match["bound"] or "")[:1].replace("≤", "<").replace("≥", ">")
        yield Quantity(_value(match["value"], language), _unit(text, match.end(), language), bound)
    counting = language.counting_words()
    for word in WORD.finditer(text):
        if word[0] in counting:
            yield Quantity(str(counting[word[0]]), _unit(text, word.end(), language))
    # A larger amount in words passes only if the evidence spells it too, its last part included.
    for amount in language.words("amounts").finditer(text):
        if amount[0] not in counting and not language.has(
            "units.percent", text[max(0, amount.start() - 4) : amount.end()]
        ):
            ending = re.match(r"-\w+| one\b", text[amount.end() :])
            yield Quantity(amount[0] + (ending[0] if ending else ""))
        elif amount[0].startswith("one "):
            yield Quantity("1", "units.percent")


def _value(digits: str, language: Language) -> str:
    thousands = "," if language == ENGLISH else "."
    if re.fullmatch(rf"[1-9]\d{{0,2}}(?:[{thousands}]\d{{3}})+(?:[.,]\d{{1,2}})?", digits):
        digits = digits.replace(thousands, "")
    digits = digits.replace(",", ".")
    if digits.count(".") != 1:
        return digits
    whole, fraction = digits.split(".")
    return f"{whole or 0}.{fraction.rstrip('0')}".rstrip(".")


def _unit(text: str, at: int, language: Language) -> str | None:
    """In "45 vs 30%" the unit at the end serves both numbers."""
    for _ in range(3):
        if measure := _MEASURE.match(text, at):
            return _SAME_MEASURE.get(measure[1], measure[1])
        for key in keys_under("units"):
            if language.words(key).match(text, at + 1):
                return key
        if not (further := _RANGE.match(text, at)):
            break
        at = further.end()
    # "Three small randomised trials"
    following = re.match(r"(?: [^\W\d]+(?:-\w+)?){1,3}", text[at:])
    words = following[0].split() if following else []
    counted = next((i for i, word in enumerate(words) if language.has("units.studies", word)), None)
    if counted is None or any(
        len(word) < 5 or language.has("guarded.people", word) for word in words[:counted]
    ):
        return None
    return "units.studies"
