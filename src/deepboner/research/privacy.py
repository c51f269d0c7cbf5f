"""Take what could identify a patient out of a question, before a model or a thread's title sees it."""

import re

from deepboner.research.evidence.conditions import find_conditions
from deepboner.research.evidence.drugs import find_drugs
from deepboner.research.wordlists import words

_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}\.?"
_NUMBERS = re.compile(
    rf"""
      \b\d{{1,4}}[./-]\d{{1,2}}[./-]\d{{1,4}}\b
    | \b\d{{1,2}}(?:st|nd|rd|th)?[ -](?:of\ )?{_MONTH},?[ -]\d{{2,4}}\b
    | \b{_MONTH}\ \d{{1,2}}(?:st|nd|rd|th)?,?\ \d{{4}}\b
    | \b(?:born|dob|d\.o\.b)\b\W{{0,3}}(?:in\ |on\ )?(?:{_MONTH}\ )?\d{{4}}\b(?![./-]\d)
    | \b(?:mrn|nhs|ssn|record|chart|patient\ id)\b(?:\ number|\ no)?\W{{0,3}}[a-z-]{{0,4}}\d[\d -]{{0,20}}\w*
    | (?<![\w:-])(?<!pmid\ )(?!nct|rs|pmc)[a-z]{{0,2}}\d{{6,}}\b
    | \(?\b\d{{3}}\)?[ -]\d{{2,3}}[ -]\d{{4}}\b
    | (?<![\w.+-])[\w.+-]{{1,64}}@[\w.-]{{1,255}}
    """,
    re.IGNORECASE | re.VERBOSE,
)
_PROPER = r"[A-ZÀ-Þ][^\W\d_]*(?:['’-][^\W\d_]+)?\.?"
_NAMES = re.compile(
    rf"""
      (?i:\b(?:mrs?|ms|miss|mx|named|called|name\ is|name:)\.?)\ (?P<titled>{_PROPER}(?:\ {_PROPER}){{0,3}})
    | (?i:\b(?:patient|pt|son|daughter|wife|husband|mother|father)[,:]?)
      \ (?P<kin>{_PROPER}(?:,?\ {_PROPER}){{0,3}})
    | \b(?P<full>{_PROPER}(?:\ {_PROPER}){{1,3}})
    | \b(?P<subject>{_PROPER})(?=,?\ (?:has|had|is\ an?|was|presents|presented|aged|\(?\d{{1,3}}\b))
    """,
    re.VERBOSE,
)
_REMOVED = "[removed]"


def without_identifiers(text: str) -> str:
    """Replace dates, record and phone numbers, addresses and what look like people's names."""
    text = _NUMBERS.sub(_REMOVED, text)
    medical = [(m.start, m.end) for m in find_conditions(text, typed=True)]
    medical += [(m.start, m.end) for m in find_drugs(text)]

    def blank(match: re.Match[str]) -> str:
        kind = match.lastgroup or "full"
        start, end = match.span(kind)
        tokens = [(start + word.start(), word[0]) for word in re.finditer(r"\S+", match[kind])]
        unknown = [
            word
            for at, word in tokens
            if word.lower().strip(".,") not in words(__file__, "not_names.txt")
            and not any(a <= at < b for a, b in medical)
        ]
        names_a_disease = re.match(r" (?:syndrome|disease)", text[end:], re.IGNORECASE)
        if len(unknown) < (2 if kind == "full" else 1) or (names_a_disease and len(unknown) < 3):
            return match[0]
        kept = " ".join(_REMOVED if word in unknown else word for _, word in tokens)
        return match[0][: start - match.start()] + kept.replace(f" {_REMOVED}" * 2, f" {_REMOVED}")

    return re.sub(rf"(?:{re.escape(_REMOVED)} )+(?={re.escape(_REMOVED)})", "", _NAMES.sub(blank, text))
