"""The full report as a document: what it says, and in what order."""

from deepboner.research.evidence.findings import Candidate
from deepboner.research.evidence.hypotheses import Hypothesis
from deepboner.research.evidence.records import Record
from deepboner.research.prose import Span, bold, bullet, italic, note, paragraph
from deepboner.research.report import summary, trials
from deepboner.research.report.citations import citations, cite, reference, short_name
from deepboner.research.report.document import (
    Cell,
    Column,
    Document,
    Panel,
    Part,
    References,
    Section,
    section,
    table,
)
from deepboner.research.report.dossier import badge, dossier, in_brief, safety
from deepboner.research.report.evidence_map import evidence_map
from deepboner.research.report.method import limitations, method, search_log, source_notices
from deepboner.research.report.report import Report
from deepboner.research.report.shortlist import Shortlist
from deepboner.research.report.wording import ADVICE, INVENTED, capital, count

_FIRST_PAGE_CANDIDATES = 6
_ALWAYS_IN_FULL = 10
_MAP_ROWS = 40
_PAPERS = ("paper", "preprint")


def document(report: Report) -> Document:
    shortlist = Shortlist(report)
    evidence: list[Part] = []
    if report.candidates:
        evidence = [Section(title="Evidence map"), evidence_map(shortlist, _MAP_ROWS)]
    return Document(
        title=report.question,
        label="DeepBoner research report",
        byline=byline(report),
        banner=INVENTED if report.invented else "",
        footer=ADVICE,
        parts=[
            *_first_page(shortlist),
            *evidence,
            *section(
                "Evidence by use" if shortlist.by_condition else "Evidence by drug", _dossiers(shortlist)
            ),
            *section("Hypotheses", _hypotheses(shortlist)),
            *section("What failed", _failures(shortlist)),
            *section("Retractions", _retractions(shortlist)),
            *section("Method", method(shortlist)),
            *section("Limitations", limitations(report)),
            *section("References", _references(report)),
            *section("Search log", search_log(report.searches)),
            *section("Sources and their terms", source_notices(report)),
        ],
    )


def byline(report: Report) -> str:
    return f"{report.date.day} {report.date:%B %Y} · version {report.version}"


def cited_records(report: Report) -> list[Record]:
    """The records that the report stands on or sets aside, papers first, by short citation."""
    ids = {id for statement in (*report.summary, *report.synthesis) for id in statement.records}
    for candidate in report.candidates:
        ids.update(finding.record for finding in candidate.findings)
        ids.update(passage.record for passage in candidate.safety)
        ids.update(candidate.trials, [candidate.facts.label.record] if candidate.facts.label else [])
    for hypothesis in report.hypotheses:
        ids.update(link.support.record for link in hypothesis.links if link.support)
        ids.update(hypothesis.supporting, hypothesis.opposing)
    cited = [
        record for record in report.records if (record.id in ids or record.retracted) and record.kind != "web"
    ]
    return sorted(
        cited, key=lambda record: (record.kind not in _PAPERS, short_name(record).casefold(), record.title)
    )


def _first_page(shortlist: Shortlist) -> list[Part]:
    report = shortlist.report
    answer = Panel(
        blocks=summary.answer(shortlist), tone="fair" if report.outcome == "answered" else "doubtful"
    )
    parts: list[Part] = [Section(title="Summary"), answer]
    if notices := summary.notices(report):
        parts.append(Panel(blocks=[note(*block.spans) for block in notices], tone="doubtful"))
    columns = [
        Column(title="Condition" if shortlist.by_condition else "Drug", width=2),
        Column(title="Grade"),
        Column(title="Best study", width=5),
        Column(title="Trials and cautions", width=4),
    ]
    rows = [_leader(shortlist, candidate) for candidate in shortlist.leading[:_FIRST_PAGE_CANDIDATES]]
    if rows:
        parts += section(summary.leaders_title(shortlist), table(columns, rows), level=2)
    if rows and shortlist.by_condition and (cautions := shortlist.cautions(shortlist.leading[0])):
        parts.append(paragraph(*cautions))
    parts += [*summary.approved(shortlist), *summary.failures(shortlist, 4)]
    graded = f"{count(len(report.candidates), 'candidate')} graded. " if report.candidates else ""
    return [*parts, note(graded, summary.small_print(report))]


def _leader(shortlist: Shortlist, candidate: Candidate) -> list[Cell]:
    def sentences(*parts: list[Span]) -> list[Span]:
        return [span for part in parts if part for span in (*part, Span(text=". "))]

    cautions = [] if shortlist.by_condition else shortlist.cautions(candidate)
    return [
        shortlist.tagged_title(candidate),
        badge(candidate.grade),
        sentences(shortlist.best_study(candidate), shortlist.dissent(candidate)),
        [*sentences(shortlist.trial_tally(candidate, most=1)), *cautions] or "–",
    ]


def _dossiers(shortlist: Shortlist) -> list[Part]:
    candidates = shortlist.report.candidates
    brief = [candidate for candidate in shortlist.leading[_ALWAYS_IN_FULL:] if not candidate.findings]
    parts = [
        part for candidate in candidates if candidate not in brief for part in dossier(shortlist, candidate)
    ]
    parts += section("More candidates, with no result retrieved", in_brief(shortlist, brief), level=2)
    if shortlist.by_condition and candidates:
        parts += section(
            f"Safety and label of {candidates[0].drug}", safety(shortlist, candidates[0]), level=2
        )
    return parts


def _hypotheses(shortlist: Shortlist) -> list[Part]:
    parts = [
        part for hypothesis in shortlist.report.hypotheses for part in _hypothesis(shortlist, hypothesis)
    ]
    caution = note(
        "How each drug might act. A chain of cited links is still no evidence that the drug works."
    )
    return [caution, *parts] if parts else []


def _hypothesis(shortlist: Shortlist, hypothesis: Hypothesis) -> list[Part]:
    steps = [capital(hypothesis.drug), *(link.end for link in hypothesis.links)]
    parts: list[Part] = [Section(title=" → ".join(steps), level=3)]
    for link in hypothesis.links:
        cited = citations([link.support.record], shortlist.records) if link.support else []
        basis = (
            [Span(text=f"“{link.support.quote}”"), *cited]
            if link.support and cited
            else [italic("conjecture")]
        )
        parts.append(bullet(f"{capital(link.start)} → {link.end}: ", *basis))
    tally = note(
        bold(f"{count(len(hypothesis.supporting), 'record')} for"),
        *citations(hypothesis.supporting, shortlist.records, most=4),
        ", ",
        bold(f"{len(hypothesis.opposing)} against"),
        *citations(hypothesis.opposing, shortlist.records, most=4),
        ".",
    )
    return [*parts, tally]


def _failures(shortlist: Shortlist) -> list[Part]:
    report = shortlist.report
    if not report.candidates:
        return []
    negative: list[list[Cell]] = []
    unfinished: list[list[Cell]] = []
    for candidate in sorted(report.candidates, key=lambda candidate: candidate.grade != "against"):
        name = shortlist.title(candidate)
        negative += [
            [name, badge(candidate.grade), shortlist.result(f)] for f in shortlist.negative(candidate)
        ]
        unfinished += [
            [name, [cite(record)], capital(trials.status(trial, report.date))]
            for record, trial in shortlist.trials(candidate)
            if trial.stopped or trials.overdue(trial, report.date)
        ]
    name_column = Column(title="Candidate", width=1)
    parts = table([name_column, Column(title="Grade"), Column(title="Study", width=4)], negative)
    parts = parts or [
        paragraph("No study with a null or harmful result was retrieved. Such studies often go unpublished.")
    ]
    if unfinished:
        parts += [
            Section(title="Stopped and unreported trials", level=2),
            note("A stopped trial is not a failed drug: few are stopped for efficacy or safety."),
            *table([name_column, Column(title="Trial"), Column(title="What happened", width=4)], unfinished),
        ]
    return parts


def _retractions(shortlist: Shortlist) -> list[Part]:
    papers = [record for record in cited_records(shortlist.report) if record.kind in _PAPERS]
    if not papers:
        return []
    parts: list[Part] = [paragraph("No retrieved paper is marked as retracted.")]
    if shortlist.retracted:
        parts = [paragraph("These papers were retracted. They are set aside and count for nothing.")]
        parts += [bullet(*reference(record)) for record in shortlist.retracted]
    if concerns := [record for record in papers if record.standing == "concern"]:
        parts.append(
            paragraph("These carry an expression of concern, and are marked wherever they are cited.")
        )
        parts += [bullet(*reference(record)) for record in concerns]
    if unchecked := [record.id for record in papers if record.standing == "unchecked"]:
        parts.append(
            paragraph(
                f"Not checked for retraction: {count(len(unchecked), 'cited paper')}",
                *citations(unchecked, shortlist.records),
                ". Their source does not say, and “not checked” is not “clean”.",
            )
        )
    return parts


def _references(report: Report) -> list[Part]:
    entries = [reference(record) for record in cited_records(report)]
    return [References(entries=entries)] if entries else []
