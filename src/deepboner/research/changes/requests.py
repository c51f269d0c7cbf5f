"""From a colleague's words to the changes that they ask for. Each function may raise `UnclearChange`."""

import re

from deepboner.research.changes.identifiers import as_written, identifiers_in
from deepboner.research.changes.subjects import Subjects, UnclearChange
from deepboner.research.evidence.drugs import find_drugs
from deepboner.research.evidence.findings import Direction
from deepboner.research.prose import listing
from deepboner.research.report.citations import short_name
from deepboner.research.report.wording import DIRECTIONS
from deepboner.research.state import Change, State
from deepboner.research.steering import in_force

_REASON = re.compile(
    r"\b(?:because|since|as it|but(?! also)|and keep|except|apart from|other than)\b|[;(]| [-–—] ",
    re.IGNORECASE,
)
_KEPT = re.compile(
    r"\b(?:but(?! also)|keep|except|apart from|other than)\b((?:(?!because|since)[^;.(]){1,120})", re.I
)
_ALL = re.compile(
    r"\b(?:everything|all(?: (?:the )?(?:other )?(?:drugs|candidates|others))?)(?: else)?\W*$", re.I
)
_CLAUSE = re.compile(
    r"[,.:] (?=(?:it|its|we|they|that|this|there|i|too|not|no|keep|the \w+ (?:is|was))\b)", re.I
)
_RANDOMISED = re.compile(r"\brcts?\b|randomi[sz]ed|controlled trials|observational", re.IGNORECASE)
_HUMAN = re.compile(
    r"\b(?:humans?|clinical (?:stud|data|evid)\w*|animals?|mouse|mice|rats?|rodents?"
    r"|pre-?clinical|vitro|cells?|species|(?<!\d )(?:people|patients)(?! (?:with|over|under|aged|who)))\b",
    re.IGNORECASE,
)
_YEAR = re.compile(
    r"(?P<after>\b(?:after|post|newer than|later than)[ -])?\b(?P<year>\d{4})\b", re.IGNORECASE
)
_RECENT = re.compile(
    r"\b(?:last|past|older than) (?:(\d{1,2}|two|three|five|ten) years|(decade))", re.IGNORECASE
)
_UPPER_BOUND = re.compile(
    r"\b(?:only|limit|restrict|just)\b.{0,40}\b(?:before|until|up to) \d{4}", re.IGNORECASE
)
_NUMBERS = {"two": 2, "three": 3, "five": 5, "ten": 10, "decade": 10}
_EARLIEST_YEAR = 1900
_DIRECTION = re.compile(
    r"(?P<no_effect>(?:\bno|\bnot|n['’]t|\bwithout|\bfailed to)(?: \w+){0,3}? "
    r"(?:benefi|effect|work|help|improv|differ|signif|better|posit|beat|meet)\w*"
    r"|\b(?:no.effect|negative|null|neutral|ineffective|failed|missed|non-?significant)\b)"
    r"|(?P<harm>\b(?:harm\w*|wors\w+))"
    r"|(?P<unclear>\b(?:unclear|inconclusive|uncertain|equivocal|ambiguous|mixed)\b)"
    r"|(?P<benefit>\b(?:benefi\w+|positive|effective|worked|helped|improve\w+)\b)",
    re.IGNORECASE,
)
_DENIED = re.compile(r"(?:, not|\band not|\brather than|\binstead of)\b.{0,30}$", re.IGNORECASE)
_PIVOT = re.compile(r"\b(?:but|to|actually|should|really|in fact)\b|->|→", re.IGNORECASE)
_EVERYTHING = re.compile(r"\b(?:everything|reset|(?:all|every)(?: \w+)? changes?|undo (?:it )?all\W*$)", re.I)
_LIMITS = ("only_randomised", "only_human", "since")
_KINDS_BY_WORD = {
    r"exclu": ("exclude_drug", "exclude_record"),
    r"correct": ("correct",),
    r"\badd|attach|upload|\bfile\b|\bpdf\b|\bris\b": ("add",),
    r"limit|filter|restrict": _LIMITS,
}


def exclusions(text: str, state: State, subjects: Subjects, by: str) -> list[Change]:
    kept = {mention.drug for found in _KEPT.finditer(text) for mention in find_drugs(found[1])}
    text = _CLAUSE.split(_REASON.split(text)[0])[0]
    if records := subjects.records(text):
        return [Change(kind="exclude_record", by=by, record=record.id) for record in records]
    drugs = subjects.every_drug() if kept and _ALL.search(text) else subjects.drugs(text)
    if not (drugs := [drug for drug in drugs if drug not in kept]):
        raise UnclearChange("That leaves no drug to exclude.")
    return [Change(kind="exclude_drug", by=by, drug=drug) for drug in drugs]


def corrections(text: str, state: State, subjects: Subjects, by: str) -> list[Change]:
    direction = _direction(text)
    said = DIRECTIONS[direction] if direction else ""
    try:
        (record, *others) = subjects.records(text) or subjects.records(f"{text} study")
    except UnclearChange as unclear:
        raise UnclearChange(str(unclear), [(n, f"{words} {said}") for n, words in unclear.choices]) from None
    if others:
        raise UnclearChange("Please correct one record at a time.")
    name, written = short_name(record), as_written(record.id)
    read = list(dict.fromkeys(finding.drug for finding in state.findings if finding.record == record.id))
    named = [mention.drug for mention in find_drugs(text) if mention.drug in read]
    if not read:
        raise UnclearChange(f"I read no finding in {name}, so there is none to correct.")
    if len(read) > 1 and not named:
        choices = [(drug, f"{written} {drug} {said}") for drug in read]
        raise UnclearChange(f"{name} has findings on {listing(read)}. Which is misread?", choices)
    drug = (named or read)[0]
    if direction is None:
        choices = [(words, f"{written} {drug} {words}") for words in DIRECTIONS.values()]
        raise UnclearChange(f"What does {name} show for {drug}?", choices)
    return [Change(kind="correct", by=by, record=record.id, drug=drug, direction=direction)]


def limits(text: str, this_year: int, by: str) -> list[Change]:
    changes = [Change(kind="only_randomised", by=by)] if _RANDOMISED.search(text) else []
    changes += [Change(kind="only_human", by=by)] if _HUMAN.search(text) else []
    if (year := _first_year(text, this_year)) is not None:
        if not _EARLIEST_YEAR <= year <= this_year:
            raise UnclearChange(f"I need a year between {_EARLIEST_YEAR} and {this_year}.")
        changes.append(Change(kind="since", by=by, year=year))
    if not changes or _UPPER_BOUND.search(text):
        raise UnclearChange(
            "The limits that I know are “only RCTs”, “humans only” and “since 2020”. "
            "For a population, ask a follow-up such as “what about in children?”."
        )
    return changes


def to_undo(text: str, state: State, subjects: Subjects, by: str) -> list[Change]:
    standing = in_force(state)
    if not standing:
        raise UnclearChange("There is no change to undo.")
    if _EVERYTHING.search(text):
        return standing
    if version := re.search(r"\bversion (\d{1,6})\b", text, re.IGNORECASE):
        meant = [change for change in standing if change.version == int(version[1])]
    else:
        meant = _described(text, state, standing, subjects, by)
    if not meant:
        raise UnclearChange("No such change is in force. Say “status” to see those that are.")
    return meant


def _described(text: str, state: State, standing: list[Change], subjects: Subjects, by: str) -> list[Change]:
    kinds = {kind for word, some in _KINDS_BY_WORD.items() if re.search(word, text, re.I) for kind in some}
    changes = [change for change in standing if change.kind in kinds or not kinds]
    if identifiers_in(text):
        ids = {record.id for record in subjects.records(text)}
        return [change for change in changes if ids & {change.record, *change.brought}][-len(ids) :]
    if drugs := {mention.drug for mention in find_drugs(text)}:
        studies = {finding.record for finding in state.findings if finding.drug in drugs}
        named = [change for change in changes if change.drug in drugs]
        return named or [change for change in changes if change.record in studies][-1:]
    records = ((change, state.records.get(change.record or "")) for change in changes)
    if cited := [c for c, record in records if record and short_name(record).lower() in text.lower()]:
        return cited[-1:]
    cues = (_RANDOMISED, _HUMAN, re.compile(r"\b(?:\d{4}|years?|dates?|older|since)\b", re.IGNORECASE))
    if lifted := [kind for kind, cue in zip(_LIMITS, cues, strict=True) if cue.search(text)]:
        return [change for change in standing if change.kind in lifted]
    if re.search(r"\b(?:limit|filter|restriction|exclusion|correction)s\b", text, re.IGNORECASE):
        return changes
    return _latest([c for c in changes if c.by == by] if re.search(r"\bmy\b", text, re.I) else changes, by)


def _latest(changes: list[Change], by: str) -> list[Change]:
    """When someone else's change follows hard on one's own, "undo" could mean either."""
    if not changes:
        return []
    last = changes[-1]
    if last.by != by and any(change.by == by and change.version == last.version - 1 for change in changes):
        choices = [("Mine", f"version {last.version - 1}"), (f"{last.by}'s", f"version {last.version}")]
        raise UnclearChange(f"{last.by} made a change just after yours. Which shall I undo?", choices)
    return [change for change in changes if change.version == last.version]


def _direction(text: str) -> Direction | None:
    """In "you read it as benefit but it was negative", the right reading comes after the turn."""
    found = list(_DIRECTION.finditer(_DENIED.sub("", text))) or list(_DIRECTION.finditer(text))
    if not found:
        return None
    pivot = _PIVOT.search(text, found[0].end())
    meant = next((match for match in found if pivot and match.start() >= pivot.end()), found[0])
    return next(direction for direction in DIRECTIONS if meant[direction])


def _first_year(text: str, this_year: int) -> int | None:
    if recent := _RECENT.search(text):
        span = (recent[1] or recent[2]).lower()
        return this_year - (_NUMBERS.get(span) or int(span))
    found = _YEAR.search(text)
    return int(found["year"]) + bool(found["after"]) if found else None
