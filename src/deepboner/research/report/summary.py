"""The result as one message that fits a phone screen."""

from deepboner.research.evidence.findings import Candidate
from deepboner.research.prose import Block, Span, bold, bullet, heading, note, paragraph, plain_text
from deepboner.research.report.citations import citations
from deepboner.research.report.report import Report
from deepboner.research.report.shortlist import Shortlist, has_boxed_warning, tags
from deepboner.research.report.wording import (
    ADVICE,
    DIRECTIONS,
    INVENTED,
    STOP_REASONS,
    count,
    first_few,
    spending,
    study,
)

PHONE_SCREEN = 1800
"""Visible characters. Candidates give way to keep within it; the answer and the notices never do."""


def summary(report: Report) -> list[Block]:
    shortlist = Shortlist(report)
    fewest = max(1, min(len(report.plan.drugs), 3))
    for shown in range(5, fewest - 1, -1):
        blocks = [
            *([paragraph(bold(INVENTED))] if report.invented else []),
            *answer(shortlist),
            *_leaders(shortlist, shown),
            *approved(shortlist),
            *failures(shortlist, min(shown, 3)),
            *notices(report),
            note(f"{small_print(report)} {ADVICE}"),
        ]
        if len(plain_text(blocks)) <= PHONE_SCREEN:
            break
    return blocks


def answer(shortlist: Shortlist) -> list[Block]:
    spans: list[Span] = []
    for statement in shortlist.report.summary:
        spans += [Span(text=" "), *shortlist.statement(statement, most=2)]
    return [paragraph(*spans[1:])] if spans else []


def leaders_title(shortlist: Shortlist) -> str:
    if shortlist.by_condition:
        return "Uses with evidence"
    if shortlist.report.plan.drugs or shortlist.leading[0].approved_for_condition:
        return "The evidence"
    return "Top candidates"


def approved(shortlist: Shortlist) -> list[Block]:
    if not shortlist.approved:
        return []
    names = []
    for candidate in shortlist.approved:
        warned = has_boxed_warning(candidate) and not shortlist.by_condition
        names.append(f"{shortlist.name(candidate)} ({candidate.grade}{'; boxed warning' if warned else ''})")
    condition = shortlist.report.plan.condition
    lead = f"Already approved for {condition.name}:" if condition else "Already approved:"
    return [paragraph(bold(lead), f" {first_few(names, 6)}.")]


def failures(shortlist: Shortlist, shown: int) -> list[Block]:
    if not shortlist.failed:
        return []
    spans: list[Span] = []
    for candidate in shortlist.failed[:shown]:
        text = f"{'; ' if spans else ' '}{shortlist.name(candidate)}"
        if candidate.indirect:
            text += f" (in {candidate.condition})"
        negative = shortlist.negative(candidate)[:1]
        text += "".join(f", {DIRECTIONS[finding.direction]} in {_a(study(finding))}" for finding in negative)
        spans += [Span(text=text), *citations((finding.record for finding in negative), shortlist.records)]
    rest = [shortlist.name(candidate) for candidate in shortlist.failed[shown:]]
    return [paragraph(bold("What did not work:"), *spans, f"; also {first_few(rest, 3)}." if rest else ".")]


def notices(report: Report) -> list[Block]:
    return [paragraph(bold("Note:"), f" {' '.join(report.notices)}")] if report.notices else []


def small_print(report: Report) -> str:
    screened = f"{count(len(report.records), 'record')} screened"
    if report.rounds:
        screened += f" in {count(len(report.rounds), 'round')}"
    if retracted := sum(record.retracted for record in report.records):
        screened += f"; {count(retracted, 'retracted paper')} set aside"
    parts = [
        f"Version {report.version}" if report.version > 1 else "",
        screened if report.records else "",
        f"Stopped because {STOP_REASONS[report.stop_reason]}" if report.stop_reason else "",
        spending(report.usage),
    ]
    return " ".join(f"{part}." for part in parts if part)


def _leaders(shortlist: Shortlist, shown: int) -> list[Block]:
    if not shortlist.leading:
        return []
    blocks = [heading(leaders_title(shortlist))]
    blocks += [_leader(shortlist, candidate) for candidate in shortlist.leading[:shown]]
    if shortlist.by_condition and (cautions := shortlist.cautions(shortlist.leading[0])):
        blocks.append(paragraph(*cautions[:-1], cautions[-1].text.rstrip()))
    if rest := shortlist.leading[shown:]:
        names = (f"{shortlist.name(candidate)} ({_grade_and_status(candidate)})" for candidate in rest)
        blocks.append(paragraph(f"Also in the report: {first_few(names, max(3, 2 * shown - 2))}."))
    return blocks


def _leader(shortlist: Shortlist, candidate: Candidate) -> Block:
    grade = ", ".join([candidate.grade, *tags(candidate)])
    spans = [bold(shortlist.title(candidate)), Span(text=f" · {grade}. ")]
    parts = shortlist.best_study(candidate), shortlist.dissent(candidate), shortlist.trial_tally(candidate)
    for part in filter(None, parts):
        spans += [*part, Span(text=". ")]
    if not shortlist.by_condition:
        spans += shortlist.cautions(candidate)
    return bullet(*spans[:-1], spans[-1].text.rstrip())


def _grade_and_status(candidate: Candidate) -> str:
    withdrawn = ", withdrawn" if candidate.status == "withdrawn" else ""
    return f"{candidate.grade}{withdrawn}{', indirect' if candidate.indirect else ''}"


def _a(noun: str) -> str:
    return f"{'an' if noun[0] in 'aeiou' else 'a'} {noun}"
