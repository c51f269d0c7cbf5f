"""A finding is what one record says of one drug for one condition. A candidate is a drug with those."""

from typing import Literal, get_args

from pydantic import BaseModel

Direction = Literal["benefit", "no_effect", "harm", "unclear"]
Design = Literal[
    "meta_analysis",
    "randomised_trial",
    "controlled_study",
    "uncontrolled_study",
    "observational",
    "case_report",
    "review",
    "laboratory",
    "unknown",
]
Species = Literal["human", "animal", "cells", "unknown"]
# "background" marks a paper that calls the drug a treatment and does not study it.
Caveat = Literal[
    "pilot",
    "subgroup",
    "within_arm",
    "secondary_outcome",
    "combination",
    "active_comparator",
    "background",
    "prevention",
    "low_certainty",
]
Grade = Literal["strong", "moderate", "mixed", "weak", "preclinical", "untested", "against"]
DrugStatus = Literal["approved", "supplement", "investigational", "withdrawn", "unknown"]

GRADES: tuple[Grade, ...] = get_args(Grade)


class Finding(BaseModel):
    record: str
    drug: str
    condition: str
    quote: str
    """One unbroken passage of the record's text. So are `outcome`, `comparator`, `dose` and `effect`."""
    direction: Direction
    sure: bool = False
    """The wording or the figures leave the reader no doubt about the direction."""
    outcome: str | None = None
    comparator: str | None = None
    dose: str | None = None
    effect: str | None = None
    design: Design = "unknown"
    species: Species = "unknown"
    size: int | None = None
    caveats: list[Caveat] = []
    read_by: Literal["built-in", "model", "colleague"] = "built-in"


class Passage(BaseModel):
    """Words copied from a record."""

    record: str
    quote: str


class ReportedEvent(BaseModel):
    """How often an adverse event was reported to the FDA: a count of reports, not a rate."""

    term: str
    reports: int


class Label(BaseModel):
    """Sections of a US drug label, each copied from the text of the record that `record` names."""

    record: str
    indications: str = ""
    boxed_warning: str = ""
    contraindications: str = ""
    warnings: str = ""
    interactions: str = ""
    mechanism: str = ""


class DrugFacts(BaseModel):
    """What regulators and databases say of a drug, whatever the condition."""

    approved: bool | None = None
    """True when the FDA has approved it. None when unknown, since no hit does not mean not approved."""
    withdrawn: str | None = None
    """Where, when and why it was withdrawn for safety, as far as a source says."""
    label: Label | None = None
    reported_events: list[ReportedEvent] = []


class Candidate(BaseModel):
    drug: str
    condition: str
    """What it is graded for. It varies between candidates when a question names no condition."""
    grade: Grade
    reason: str
    """One plain sentence, made by code, on why it has this grade."""
    weight: float = 0
    status: DrugStatus = "unknown"
    approved_for_condition: bool | None = None
    indirect: str | None = None
    """How it was reached, when its evidence is about a shared target or a similar condition."""
    findings: list[Finding] = []
    """The best study first."""
    trials: list[str] = []
    """Ids of the registrations that test it for the condition."""
    safety: list[Passage] = []
    facts: DrugFacts = DrugFacts()

    def records(self, *directions: Direction) -> list[str]:
        """Ids of the records whose findings point this way."""
        return list(dict.fromkeys(f.record for f in self.findings if f.direction in directions))
