"""One role's turn in a session: what it may spend, and what it may show the model."""

from dataclasses import dataclass
from functools import cached_property

from deepboner.research.agents.model.calls import Caller
from deepboner.research.agents.model.failures import ModelFailure, has_stalled
from deepboner.research.agents.model.meter import Meter
from deepboner.research.evidence.checks.terms import is_named_in
from deepboner.research.evidence.findings import Candidate, Finding
from deepboner.research.evidence.records import Record
from deepboner.research.evidence.screening import is_instruction
from deepboner.research.evidence.sentences import sentences
from deepboner.research.evidence.verification import Evidence
from deepboner.research.plan import Plan
from deepboner.research.privacy import for_hosted_model, without_identifiers
from deepboner.research.state import State
from deepboner.research.steering import admitted

_DESIGNS = {
    "meta_analysis": "meta-analysis",
    "randomised_trial": "randomised controlled trial",
    "unknown": "study",
}


@dataclass
class Turn:
    caller: Caller
    state: State
    meter: Meter
    contributed: bool = False
    """Something that the model said passed its checks and was used."""
    failed: bool = False

    def __post_init__(self) -> None:
        self.meter.keeps = self.meter.keeps and self._is_public
        # A model that has just kept everyone waiting gets one try a step, and not several.
        self.meter.patient = not has_stalled(self.state.notices)

    @property
    def _is_public(self) -> bool:
        """A cached answer outlives its session, so it may draw on published records alone."""
        state = self.state
        has_pdfs = self.caller.may_read_pdfs and any(record.private for record in state.records.values())
        # Until a record bears on it, the plan may hold words that only the asker has used.
        return not (state.holds_attachments or has_pdfs) and (state.plan is None or bool(state.findings))

    @property
    def plan(self) -> Plan:
        return self.state.plan or Plan()

    @cached_property
    def records(self) -> dict[str, Record]:
        may_read_pdfs = self.caller.may_read_pdfs
        return {
            id: record for id, record in admitted(self.state).items() if may_read_pdfs or not record.private
        }

    @property
    def subject(self) -> dict[str, object]:
        """The question as the plan has it, which holds nothing that could identify a patient."""
        plan = self.plan
        concepts = {
            "condition": plan.condition,
            "outcome": plan.aspect,
            "class": plan.drug_class,
            "target": plan.target,
        }
        named: dict[str, object] = {key: concept.name for key, concept in concepts.items() if concept}
        return named | ({"drugs": plan.drugs} if plan.drugs else {})

    def typed_text(self, text: str) -> str:
        """What someone typed, less what this model may not learn of a patient."""
        return without_identifiers(text) if self.caller.may_read_patients else for_hosted_model(text)

    def may_show(self, record_id: str) -> bool:
        """A record that addresses a machine anywhere is kept from the model altogether."""
        record = self.records.get(record_id)
        return record is not None and not any(is_instruction(sentence.text) for sentence in sentences(record))

    def may_name(self, term: str) -> bool:
        """A model's term is searched for if a vocabulary knows it, but shown only if a record has it."""
        return term in self.plan.drugs or any(is_named_in(term, each.text) for each in self.records.values())

    def visible(self, candidates: list[Candidate], most: int) -> list[Candidate]:
        """The first candidates, less what only a private record tells: a drug's name can be the secret."""
        shown = []
        for candidate in candidates:
            findings = [finding for finding in candidate.findings if finding.record in self.records]
            if findings or not candidate.findings:
                shown.append(candidate.model_copy(update={"findings": findings}))
        return shown[:most]

    def tell(self, failure: ModelFailure) -> None:
        self.failed = True
        self.meter.patient = self.meter.patient and not has_stalled([failure.notice])
        if failure.notice not in self.state.notices:
            self.state.notices.append(failure.notice)

    def refuse(self, count: int = 1) -> None:
        self.state.usage.proposals_rejected += count


def studies_of(candidate: Candidate) -> list[Finding]:
    """Its findings, less those of papers that only name it as a treatment."""
    return [finding for finding in candidate.findings if "background" not in finding.caveats]


def evidence_of(finding: Finding, candidate: Candidate | None = None) -> Evidence:
    laboratory = finding.species in ("animal", "cells")
    tested = f"{finding.species}, preclinical" if laboratory else f"{finding.size or 'in'} people"
    study = [
        _DESIGNS.get(finding.design, finding.design.replace("_", " ")),
        tested,
        finding.comparator and f"compared with {finding.comparator}",
        finding.dose and f"dose {finding.dose}",
        *(caveat.replace("_", " ") for caveat in finding.caveats),
        candidate and f"drug graded {candidate.grade}",
        candidate and candidate.approved_for_condition and "approved for this condition",
    ]
    described = ", ".join(part for part in study if isinstance(part, str) and part)
    return Evidence(
        finding.record,
        finding.quote,
        finding.drug,
        finding.condition,
        finding.direction,
        described,
        laboratory,
    )
