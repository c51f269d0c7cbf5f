"""A report's candidates as a reader meets them: which lead, what they are called, what stands beside each."""

import re
from itertools import takewhile

from deepboner.research.evidence.findings import Candidate, Finding
from deepboner.research.evidence.records import Record, Trial
from deepboner.research.prose import Span, bold, italic
from deepboner.research.report import trials
from deepboner.research.report.citations import citations
from deepboner.research.report.report import Report
from deepboner.research.report.wording import DIRECTIONS, capital, count, shorten, study
from deepboner.research.state import Statement

_WARNING_PREFIX = re.compile(r"(?:(?:boxed )?warnings?\b[:\s]*)+", re.IGNORECASE)
# Longer ones are left to the quote, since half an effect size would mislead.
_LONGEST_OUTCOME = 45
_LONGEST_EFFECT = 70


class Shortlist:
    def __init__(self, report: Report) -> None:
        self.report = report
        self.records = {record.id: record for record in report.records}
        self.leading: list[Candidate] = []
        self.approved: list[Candidate] = []
        self.failed: list[Candidate] = []
        for candidate in report.candidates:
            self._group(candidate).append(candidate)
        if not self.leading:
            self.leading, self.approved = self.approved, []

    def _group(self, candidate: Candidate) -> list[Candidate]:
        plan = self.report.plan
        if plan.shape in ("drug_for_condition", "comparison") and candidate.drug in plan.drugs:
            return self.leading
        # A use on the label rests on trials that the search missed, so it is not listed as a failure.
        if candidate.approved_for_condition:
            return self.approved
        return self.failed if candidate.grade == "against" else self.leading

    @property
    def by_condition(self) -> bool:
        """The candidates are uses of one drug."""
        return self.report.plan.shape == "uses_of_drug" and len(self.report.plan.drugs) < 2

    @property
    def retracted(self) -> list[Record]:
        return [record for record in self.report.records if record.retracted]

    def name(self, candidate: Candidate) -> str:
        if self.by_condition:
            return candidate.condition
        if self.report.plan.condition is None and candidate.condition:
            return f"{candidate.drug} for {candidate.condition}"
        return candidate.drug

    def title(self, candidate: Candidate) -> str:
        return capital(self.name(candidate))

    def tagged_title(self, candidate: Candidate) -> list[Span]:
        marks = ", ".join(tags(candidate))
        return [bold(self.title(candidate)), *([italic(f" ({marks})")] if marks else [])]

    def statement(self, statement: Statement, most: int | None = None) -> list[Span]:
        cited = citations(statement.records, self.records, most)
        if cited and statement.text.endswith("."):
            return [Span(text=statement.text[:-1]), *cited, Span(text=".")]
        return [Span(text=statement.text), *cited]

    def studies(self, candidate: Candidate) -> list[Finding]:
        """The first finding of each study, so that a trial and its papers count once."""
        seen: set[str] = set()
        firsts = []
        for finding in candidate.findings:
            record = self.records.get(finding.record)
            if record is None or record.kind == "web" or "background" in finding.caveats:
                continue
            ids = {record.id, *record.same_study, *(record.trial.papers if record.trial else ())}
            ids |= {record.doi.lower()} if record.doi else set()
            if seen.isdisjoint(ids):
                firsts.append(finding)
            seen |= ids
        return firsts

    def negative(self, candidate: Candidate) -> list[Finding]:
        return [finding for finding in self.studies(candidate) if finding.direction in ("no_effect", "harm")]

    def trials(self, candidate: Candidate) -> list[tuple[Record, Trial]]:
        """Recruiting trials first, then the largest."""
        records = (self.records[id] for id in candidate.trials if id in self.records)
        found = [(record, record.trial) for record in records if record.trial]
        return sorted(found, key=lambda pair: (not pair[1].recruiting, -(pair[1].enrollment or 0)))

    def best_study(self, candidate: Candidate) -> list[Span]:
        """Design, size, direction and effect of the best study, or why there is none."""
        studies = self.studies(candidate)
        if not studies and candidate.findings:
            named = citations((finding.record for finding in candidate.findings), self.records, most=1)
            return [Span(text="Named as a treatment, but no study of it was retrieved"), *named]
        if not studies:
            return [
                Span(text="No result was retrieved" if candidate.trials else candidate.reason.rstrip("."))
            ]
        return self.result(studies[0])

    def result(self, finding: Finding) -> list[Span]:
        text = f"{capital(study(finding))}: {DIRECTIONS[finding.direction]}"
        if finding.direction != "unclear":
            if finding.outcome and len(finding.outcome) <= _LONGEST_OUTCOME:
                opens = finding.quote.startswith(finding.outcome) and finding.outcome[1:].islower()
                text += f" on {finding.outcome.lower() if opens else finding.outcome}"
            if finding.effect and len(finding.effect) <= _LONGEST_EFFECT:
                text += f", “{finding.effect}”"
        return [Span(text=text), *citations([finding.record], self.records)]

    def dissent(self, candidate: Candidate) -> list[Span]:
        """The other studies that point the opposite way from the best one."""
        studies, negative = self.studies(candidate), self.negative(candidate)
        helped = [finding for finding in studies if finding.direction == "benefit"]
        opposed = helped if negative and negative[0] is studies[0] else negative
        if not opposed:
            return []
        found = " or ".join(dict.fromkeys(DIRECTIONS[finding.direction] for finding in opposed))
        text = f"{count(len(opposed), 'other study', 'other studies')} found {found}"
        return [Span(text=text), *citations([opposed[0].record], self.records)]

    def trial_tally(self, candidate: Candidate, most: int = 2) -> list[Span]:
        if not (found := self.trials(candidate)):
            return []
        text = trials.tally([trial for _, trial in found], self.report.date)
        return [Span(text=text), *citations((record.id for record, _ in found), self.records, most)]

    def cautions(self, candidate: Candidate) -> list[Span]:
        """A withdrawal and the title of a boxed warning."""
        spans = []
        if withdrawn := candidate.facts.withdrawn:
            spans += [bold("Withdrawn:"), Span(text=f" {shorten(withdrawn, 90).rstrip('.')}. ")]
        if (label := candidate.facts.label) and label.boxed_warning:
            spans += [bold("Boxed warning:"), Span(text=f" {_warning_title(label.boxed_warning)}")]
            spans += [*citations([label.record], self.records), Span(text=". ")]
        return spans


def tags(candidate: Candidate) -> list[str]:
    """What a reader must know about a candidate before weighing its grade."""
    found: list[str] = []
    if candidate.approved_for_condition:
        found.append("already approved for it")
    if candidate.status in ("supplement", "investigational", "withdrawn"):
        found.append(candidate.status)
    if candidate.indirect:
        found.append(f"indirect: {candidate.indirect.rstrip('.')}")
    return found


def has_boxed_warning(candidate: Candidate) -> bool:
    return bool(candidate.facts.label and candidate.facts.label.boxed_warning)


def _warning_title(text: str) -> str:
    """Labels open a boxed warning with its title in capitals, run together with the first sentence."""
    prefix = _WARNING_PREFIX.match(text)
    words = text[prefix.end() if prefix else 0 :][:400].split()
    capitals = takewhile(lambda word: word == word.upper() or word in ("and", "or"), words)
    title = " ".join(takewhile(lambda word: not word.startswith("WARNING"), capitals))
    if len(title) < 8:
        return f"“{shorten(' '.join(words), 80)}”"
    return shorten(title.lower().removesuffix(" a").rstrip(" .:•"), 100)
