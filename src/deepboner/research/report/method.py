"""How a report was made, and what it cannot say."""

from collections import Counter
from typing import get_args

from deepboner.research.evidence.records import RecordKind
from deepboner.research.plan import Search
from deepboner.research.prose import Span, bold, bullet, code, italic, link, listing, note, paragraph
from deepboner.research.report.citations import identifier
from deepboner.research.report.document import Cell, Column, Part, section, table
from deepboner.research.report.dossier import badge
from deepboner.research.report.progress import task_line
from deepboner.research.report.report import Report
from deepboner.research.report.shortlist import Shortlist
from deepboner.research.report.wording import (
    DIRECTIONS,
    GRADE_MEANINGS,
    STOP_REASONS,
    capital,
    count,
    sentence,
    source_name,
    spending,
)
from deepboner.research.state import Change, Role

_KINDS: dict[RecordKind, tuple[str, str | None]] = {
    "paper": ("paper", None),
    "preprint": ("preprint", None),
    "trial": ("trial registration", None),
    "label": ("drug label", None),
    "database": ("database entry", "database entries"),
    "web": ("web lead", None),
}
_CHANGES = {
    "exclude_record": "Excluded {record}",
    "exclude_drug": "Excluded {drug}",
    "correct": "Corrected the reading of {subject} to “{direction}”",
    "add": "Added {record}",
    "only_randomised": "Limited the evidence to randomised trials",
    "only_human": "Limited the evidence to studies in people",
    "since": "Limited the evidence to {year} and later",
}
_NOTICES = {
    "pubmed": (
        "Records come from the US National Library of Medicine, which does not endorse this report. "
        "Publishers or authors may hold copyright in abstracts.",
        link("NCBI’s disclaimer and copyright notice", "https://www.ncbi.nlm.nih.gov/home/about/policies/"),
    ),
    "clinicaltrials": (
        "Registrations were selected and shortened, and may have changed since they were retrieved.",
        link("Terms and conditions", "https://clinicaltrials.gov/about-site/terms-conditions"),
    ),
    "europepmc": (
        "Reuse of each article follows its own licence.",
        link("Europe PMC", "https://europepmc.org"),
    ),
    "openfda": (
        "Data provided by the US Food and Drug Administration (CC0), which does not endorse this report. "
        "The data are unvalidated: do not rely on them for decisions about medical care.",
        link("Terms of service", "https://open.fda.gov/terms/"),
    ),
    "opentargets": (
        "Targets and mechanisms come from the Open Targets Platform (CC0).",
        link("Open Targets Platform", "https://platform.opentargets.org"),
    ),
    "web": (
        "Results from Brave Search or DuckDuckGo suggested further searches and are never evidence.",
        link("Brave Search API", "https://brave.com/search/api/"),
    ),
}


def method(shortlist: Shortlist) -> list[Part]:
    report = shortlist.report
    rounds: list[list[Cell]] = [
        [
            str(round.number),
            f"{round.new_records:,}",
            f"{round.mechanism}/10",
            f"{round.clinical}/10",
            "; ".join(round.gaps),
        ]
        for round in report.rounds
    ]
    columns = [
        Column(title=title, numeric=True) for title in ("Round", "New records", "Mechanism", "Clinical")
    ]
    return [
        paragraph(_run(report), " ", _screened(report)),
        paragraph(_roles(report)),
        *table([*columns, Column(title="Looked for next", width=1)], rounds),
        *section("Plan", [task_line(task) for task in report.ledger], level=2),
        *section(
            "Changes made in the thread",
            [bullet(_change(shortlist, change)) for change in report.changes],
            level=2,
        ),
        *section("Grades", _grades() if report.candidates else [], level=2),
    ]


def limitations(report: Report) -> list[Part]:
    lines = [
        *report.notices,
        "A grade describes the records that were retrieved. It is not a GRADE assessment: risk of bias and "
        "publication bias were not assessed, and the search is not a systematic review.",
        "Records were read by software, most of them as abstracts only. Every quote is verbatim, but its "
        "direction, design or size can be misread: check the quote before acting on a grade.",
        "A drug that is missing here was not found by these searches, which is no evidence against it.",
        "Approval and label text are those of the US FDA. A drug without a boxed warning here may still have "
        "one, if its label was not retrieved.",
    ]
    return [bullet(line) for line in lines]


def source_notices(report: Report) -> list[Part]:
    used = {search.source for search in report.searches if not search.failure}
    used |= {record.source for record in report.records}
    processed = [
        record.trial.processed for record in report.records if record.trial and record.trial.processed
    ]
    dates = {"clinicaltrials": f"It processed this data on {max(processed)}. "} if processed else {}
    return [
        note(bold(f"{capital(source_name(source))}."), f" {text} ", dates.get(source, ""), terms, ".")
        for source, (text, terms) in _NOTICES.items()
        if source in used and not report.invented
    ]


def _run(report: Report) -> str:
    ran = f"{count(len(report.rounds), 'round')} of searching, reading and judging"
    ran += " in deep mode" if report.deep else ""
    stopped = f", and stopped because {STOP_REASONS[report.stop_reason]}" if report.stop_reason else ""
    return f"This is version {report.version}. The research ran {ran}{stopped}."


def _screened(report: Report) -> str:
    if not report.records:
        return "No record was retrieved."
    kinds = Counter(record.kind for record in report.records)
    listed = listing([count(kinds[kind], *nouns) for kind, nouns in _KINDS.items() if kinds[kind]])
    used = {finding.record for candidate in report.candidates for finding in candidate.findings}
    screened = count(len(report.records), "record")
    return f"It screened {screened} ({listed}), of which {len(used):,} gave a finding."


def _roles(report: Report) -> str:
    usage = report.usage
    if not usage.model and not usage.tokens:
        return "No language model was used: every role was played by the built-in rules."
    roles = [role for role in get_args(Role) if report.deep or role != "manager"]
    forms = {
        "model": usage.model or "the model",
        "both": "the model, in part",
        "built-in": "the built-in rules",
    }
    played = []
    for form, player in forms.items():
        if names := [role for role in roles if usage.roles.get(role, "built-in") == form]:
            played.append(f"{listing(names)} by {player}")
    return (
        f"Roles: {'; '.join(played)}. Grades, order, quotes and citations always come from code. "
        f"Of the model’s {count(usage.sentences_checked, 'sentence')}, {usage.sentences_rejected:,} failed "
        "the check against the records and were replaced or dropped. "
        f"Code also refused {usage.proposals_rejected:,} of its terms, readings, links and gaps. "
        f"Spent: {spending(usage) or 'no tokens'}{', all that fitted' if usage.budget_spent else ''}."
    )


def _change(shortlist: Shortlist, change: Change) -> str:
    known = shortlist.records.get(change.record or "")
    record = (identifier(known) or f"“{known.title}”") if known else change.record
    done = _CHANGES[change.kind].format(
        record=record or "a record",
        drug=change.drug,
        subject=" in ".join(filter(None, [change.drug, record])),
        direction=DIRECTIONS[change.direction or "unclear"],
        year=change.year,
    )
    return f"{done}, asked by {change.by}{f'; undone by {change.undone_by}' if change.undone_by else ''}."


def _grades() -> list[Part]:
    rows: list[list[Cell]] = [[badge(grade), meaning] for grade, meaning in GRADE_MEANINGS.items()]
    return table([Column(title="Grade"), Column(title="Means", width=1)], rows)


def search_log(searches: list[Search]) -> list[Part]:
    columns = [
        Column(title="Round", numeric=True),
        Column(title="Source"),
        Column(title="Query, as sent", width=1),
        Column(title="Hits", numeric=True),
        Column(title="Taken", numeric=True),
    ]
    rows: list[list[Cell]] = [
        [
            str(search.round or "–"),
            capital(source_name(search.source)),
            [code(search.query), *_remarks(search)],
            "–" if search.hits is None else f"{search.hits:,}",
            f"{search.taken:,}",
        ]
        for search in searches
    ]
    return table(columns, rows)


def _remarks(search: Search) -> list[Span]:
    remarks = [
        f"Searched without {listing(search.dropped_terms)}" if search.dropped_terms else "",
        search.note or "",
    ]
    failure = [bold(f" Failed: {sentence(search.failure)}")] if search.failure else []
    return failure + [italic(f" {sentence(remark)}") for remark in remarks if remark]
