"""The drugs of one record, under every name that the record gives them."""

import re
from collections.abc import Iterator

from deepboner.research.evidence.drugs import Mention, find_chemicals, kind_of
from deepboner.research.evidence.records import Record
from deepboner.research.evidence.wording import cue, fold

DOSE = re.compile(
    r"(?<![\w.])\d[\d,]{0,6}(?:\.\d{1,3})?(?:(?: ?- ?| to | or |, |/)\d{1,5}(?:\.\d{1,3})?){0,3}[ -]?"
    r"(?:mg|g|[µμu]g|mcg|micrograms?|iu|units)\b(?!/d?l\b|/ml\b)"
    r"(?: ?/ ?(?:kg|m2|m²|m\(2\)|day|d|week|wk|h)(?![a-z])){0,2}"
    r"(?: (?:(?:once|twice|three times) (?:daily|a day|weekly)|"
    r"daily|weekly|per day|a day|[bt]id|at bedtime)\b)?"
)
CODE = re.compile(r"\b([A-Z]{2,5})[- ]?\d{3,7}[A-Z]?\b(?![-.]\d| ?(?:mg|%))")
_BEFORE_DOSE = re.compile(
    r"(?: ?\(\w+\))?[ ,(]*(?:(?:at|in|an?|oral|daily|doses?|dosage|of|up to|was|given|n ?= ?\d+)[ ,;)]+)*"
)
_LIST = re.compile(r"(?<= )(?:[a-z]{6,}(?:, |/)){0,3}[a-z]{6,}(?:/|,? or )$")
_CODE_BEFORE = re.compile(r"\b([A-Z]{2,5}-?\d{3,7}) \($")
_DEFINITION = re.compile(r"(?: [a-z]{4,15})? ?[(\[]([A-Za-z][A-Za-z0-9-]{1,9})[)\];,]")


def drugs_in(record: Record) -> list[Mention]:
    """Offsets are in the record's text. A natural substance counts only if it was given."""
    text = record.text
    folded = fold(text)
    named = find_chemicals(text)
    named += list(_code_names(text, folded, named))
    aliases = dict(_aliases(text, folded, named))
    mentions = sorted(named + list(_uses(text, aliases, named)))
    given = {mention.drug for mention in mentions if _is_medicine(folded, mention, len(record.title))}
    return [mention for mention in mentions if mention.drug in given]


def is_code(match: re.Match[str]) -> bool:
    return not cue("mentions.not_codes").fullmatch(match[1].lower())


def code_name(code: str) -> str:
    """One spelling for "AB 123", "AB-123" and "AB123"."""
    return re.sub(r"[- ]", "", code)


def dose_span(folded: str, mention: Mention) -> tuple[int, int] | None:
    """The dose that stands right beside a mention."""
    after = DOSE.search(folded, mention.end, mention.end + 70)
    if after and _BEFORE_DOSE.fullmatch(folded, mention.end, after.start()):
        return after.span()
    for before in DOSE.finditer(folded, max(0, mention.start - 45), mention.start):
        if re.fullmatch(r" (?:of )?(?:oral |intravenous )?", folded[before.end() : mention.start]):
            return before.span()
    return None


def was_tested(folded: str, mention: Mention) -> bool:
    """False for a drug that had failed, that everybody took, or that caused the trouble."""
    if cue("mentions.not_tested_after").match(folded, mention.end + 1):
        return False
    before = folded[max(0, mention.start - 90) : mention.start]
    # What is said of the first drug of a list holds for the rest.
    listed = _LIST.search(before)
    return not any(
        cue("mentions.not_tested_before").search(text[-60:])
        for text in {before, before[: listed.start()] if listed else ""}
    )


def _is_medicine(folded: str, mention: Mention, title_end: int) -> bool:
    kind = kind_of(mention.drug)
    if kind == "doubtful":
        return mention.start < title_end and _was_given(folded, mention)
    if kind in ("natural", "supplement"):
        return _was_given(folded, mention) or _acts_in_title(folded, mention, title_end)
    return True


def _acts_in_title(folded: str, mention: Mention, title_end: int) -> bool:
    """As in "Melatonin improves sleep". Hormones act in titles too, so only supplements pass."""
    if mention.start >= title_end or kind_of(mention.drug) != "supplement":
        return False
    at = mention.end + 1
    return folded.startswith("for ", at) or any(
        cue(f"changes.{name}").match(folded, at) for name in ("better", "down")
    )


def _was_given(folded: str, mention: Mention) -> bool:
    return bool(
        cue("mentions.given_after").match(folded, mention.end + 1)
        or cue("mentions.given_before").search(folded[max(0, mention.start - 50) : mention.start])
        or dose_span(folded, mention)
    )


def _code_names(text: str, folded: str, named: list[Mention]) -> Iterator[Mention]:
    """A code is a drug's if it was given to someone. Beside a generic name it is only another name."""
    codes = [Mention(*match.span(), code_name(match[0])) for match in CODE.finditer(text) if is_code(match)]
    codes = [
        code for code in codes if not any(m.start - 3 < code.end and code.start < m.end + 3 for m in named)
    ]
    given = {
        code.drug
        for code in codes
        if dose_span(folded, code)
        or re.match(r" (?:or|and|versus|vs\.?) placebo|-treated", folded[code.end : code.end + 20])
    }
    defined = {code_name(alias) for alias, _ in _aliases(text, folded, named)} if given else set()
    return (code for code in codes if code.drug in given - defined)


def _aliases(text: str, folded: str, named: list[Mention]) -> Iterator[tuple[str, str]]:
    previous_end = -10
    for mention in named:
        # "Doxorubicin and cyclophosphamide (AC)" names the pair.
        in_pair = mention.start - previous_end <= 6 and "(" not in text[previous_end : mention.start]
        previous_end = mention.end
        if code := _CODE_BEFORE.search(text, max(0, mention.start - 16), mention.start):
            yield code[1], mention.drug
        match = _DEFINITION.match(text, mention.end)
        if not match or match[1].islower() or (match[1].istitle() and len(match[1]) > 4):
            continue
        letters = re.sub(r"[^a-z]", "", match[1].lower())
        name = folded[mention.start : match.start(1)]
        if (
            CODE.fullmatch(match[1])
            or (letters[0] == name[0] and _spells(letters, name))
            or (
                not in_pair
                and name[0] in letters
                and _spells(letters, folded[max(0, mention.start - 24) : match.start(1)])
            )
        ):
            yield match[1], mention.drug


def _spells(letters: str, name: str) -> bool:
    rest = iter(name)
    # Pharmacists shorten with letters that the name lacks, as in CBZ and MTX, so one may be missing.
    return all(letter in rest for letter in letters) or (
        len(letters) > 2 and len(set(letters) - set(name)) <= 1 and letters[0] == name[0]
    )


def _uses(text: str, aliases: dict[str, str], named: list[Mention]) -> Iterator[Mention]:
    if not aliases:
        return
    starts = {mention.start for mention in named}
    ends = {mention.end for mention in named}
    for match in re.finditer(rf"\b(?:{'|'.join(map(re.escape, aliases))})\b", text):
        defines = match.start() - 2 in ends and text[match.start() - 1] in "(["
        if match.start() not in starts and not defines:
            yield Mention(*match.span(), aliases[match[0]])
