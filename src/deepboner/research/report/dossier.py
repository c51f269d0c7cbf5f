"""Everything that was retrieved about one candidate."""

from deepboner.research.evidence.findings import Candidate, Finding, Grade, Label
from deepboner.research.evidence.records import Record, Trial
from deepboner.research.prose import Block, Span, bold, note, paragraph, quote
from deepboner.research.report import trials
from deepboner.research.report.citations import citations, cite
from deepboner.research.report.document import Badge, Cell, Column, Panel, Part, Section, Tone, section, table
from deepboner.research.report.shortlist import Shortlist, tags
from deepboner.research.report.wording import DIRECTIONS, capital, count, sentence, shorten, study

_TONES: dict[Grade, Tone] = {
    "strong": "good",
    "moderate": "good",
    "mixed": "doubtful",
    "weak": "fair",
    "preclinical": "neutral",
    "untested": "neutral",
    "against": "bad",
}
_MOST_QUOTES = 8
_MOST_TRIALS = 12
_LONGEST_LABEL_QUOTE = 450


def badge(grade: Grade) -> Badge:
    return Badge(text=grade, tone=_TONES[grade])


def dossier(shortlist: Shortlist, candidate: Candidate) -> list[Part]:
    marks = "".join(f" {sentence(capital(tag))}" for tag in tags(candidate))
    parts: list[Part] = [
        Section(title=shortlist.title(candidate), level=2, badge=badge(candidate.grade)),
        paragraph(sentence(candidate.reason), marks),
    ]
    on_drug = (statement for statement in shortlist.report.synthesis if statement.drug == candidate.drug)
    prose = [statement for statement in on_drug if statement.condition in (None, candidate.condition)]
    if spans := [span for statement in prose for span in (*shortlist.statement(statement), Span(text=" "))]:
        parts.append(paragraph(*spans[:-1]))
    parts += _findings(shortlist, candidate)
    parts += section("Registered trials", _trials(shortlist, candidate), level=3)
    if not shortlist.by_condition:
        parts += section("Safety and label", safety(shortlist, candidate), level=3)
    return parts


def in_brief(shortlist: Shortlist, candidates: list[Candidate]) -> list[Part]:
    """One row each, for the long tail that has a registration or a mechanism and nothing to quote."""
    rows: list[list[Cell]] = []
    for candidate in candidates:
        spans = []
        for record, trial in shortlist.trials(candidate):
            details = [
                f"phase {trials.phase(trial)}" if trials.phase(trial) else "",
                f"n\u00a0=\u00a0{trial.enrollment:,}" if trial.enrollment else "",
                trial.status.lower() if trial.stopped else trials.status(trial, shortlist.report.date),
            ]
            spans += [cite(record), Span(text=f": {', '.join(filter(None, details))}. ")]
        spans = spans or [Span(text=f"{candidate.reason} ")]
        rows.append([shortlist.tagged_title(candidate), [*spans, *shortlist.cautions(candidate)]])
    return table([Column(title="Candidate", width=1), Column(title="Trials and cautions", width=3)], rows)


def safety(shortlist: Shortlist, candidate: Candidate) -> list[Part]:
    facts = candidate.facts
    parts: list[Part] = []
    if facts.withdrawn:
        parts.append(
            Panel(blocks=[paragraph(bold("Withdrawn."), f" {sentence(facts.withdrawn)}")], tone="bad")
        )
    if facts.label:
        parts += _label(shortlist, facts.label)
    for passage in candidate.safety[:3]:
        if cited := citations([passage.record], shortlist.records):
            parts.append(quote(passage.quote, *cited))
    if facts.reported_events:
        events = ", ".join(f"{event.term.lower()} ({event.reports:,})" for event in facts.reported_events[:8])
        parts.append(
            note(
                bold("Most reported to the FDA:"),
                f" {events}. These are counts of reports, not rates, "
                "and do not show that the drug caused them.",
            )
        )
    return parts


def _findings(shortlist: Shortlist, candidate: Candidate) -> list[Part]:
    findings = [finding for finding in candidate.findings if citations([finding.record], shortlist.records)]
    # Negative results are never among those left out, however far down they rank.
    negative = shortlist.negative(candidate)[:_MOST_QUOTES]
    shown = findings[:_MOST_QUOTES] + [finding for finding in findings[_MOST_QUOTES:] if finding in negative]
    parts: list[Part] = [block for finding in shown for block in _finding(shortlist, finding)]
    if left := len(findings) - len(shown):
        parts.append(note(f"The CSV and JSON exports hold {count(left, 'more finding')}."))
    return parts


def _finding(shortlist: Shortlist, finding: Finding) -> list[Block]:
    cited = cite(shortlist.records[finding.record])
    if "background" in finding.caveats:
        return [quote(finding.quote), note(bold("Only named as a treatment"), " · ", cited)]
    condition = shortlist.report.plan.condition
    details = [
        study(finding),
        f"in {finding.condition}" if condition and finding.condition != condition.name else "",
        finding.dose or "",
        f"against {finding.comparator}" if finding.comparator else "",
        "as corrected by a colleague" if finding.read_by == "colleague" else "",
    ]
    source = note(
        bold(capital(DIRECTIONS[finding.direction])),
        "".join(f" · {detail}" for detail in details if detail),
        " · ",
        cited,
    )
    return [quote(finding.quote), source]


def _trials(shortlist: Shortlist, candidate: Candidate) -> list[Part]:
    found = shortlist.trials(candidate)
    shown = found[:_MOST_TRIALS] + [pair for pair in found[_MOST_TRIALS:] if pair[1].stopped]
    columns = [
        Column(title="Trial"),
        Column(title="Title", width=3),
        Column(title="Phase"),
        Column(title="Size", numeric=True),
        Column(title="Status", width=2),
    ]
    parts = table(columns, [_trial_row(shortlist, record, trial) for record, trial in shown])
    quoted = {finding.quote for finding in candidate.findings[:_MOST_QUOTES]}
    for record, trial in shown:
        for result in trial.results[:2]:
            if result.passage not in quoted:
                parts += [quote(result.passage), note(bold("Posted primary result"), " · ", cite(record))]
    if left := len(found) - len(shown):
        parts.append(note(f"The JSON export holds {count(left, 'more trial')}."))
    return parts


def _trial_row(shortlist: Shortlist, record: Record, trial: Trial) -> list[Cell]:
    status = capital(trials.status(trial, shortlist.report.date))
    return [
        [cite(record)],
        shorten(record.title, 160),
        trials.phase(trial) or "–",
        "–" if trial.enrollment is None else f"{trial.enrollment:,}",
        [bold(status)] if trial.recruiting else status,
    ]


def _label(shortlist: Shortlist, label: Label) -> list[Part]:
    def quoted(title: str, text: str) -> list[Span]:
        passage = Span(text=f" “{shorten(text, _LONGEST_LABEL_QUOTE)}”")
        return [bold(title), passage, *citations([label.record], shortlist.records)]

    parts: list[Part] = []
    if label.boxed_warning:
        parts.append(Panel(blocks=[note(*quoted("Boxed warning.", label.boxed_warning))], tone="bad"))
    sections = {
        "Approved for.": label.indications,
        "Contraindications.": label.contraindications,
        "Warnings.": label.warnings,
        "Interactions.": label.interactions,
        "Mechanism.": label.mechanism,
    }
    return parts + [note(*quoted(title, text)) for title, text in sections.items() if text]
