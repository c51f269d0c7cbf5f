"""A record is one retrieved thing: a paper, preprint, trial, label, database entry or web hit."""

from typing import Literal

from pydantic import BaseModel, computed_field

RecordKind = Literal["paper", "preprint", "trial", "label", "database", "web"]

# "unchecked" is not "clean": it marks a record whose source says nothing of retractions.
# "notice" is the retraction notice itself.
Standing = Literal["clean", "unchecked", "concern", "retracted", "notice"]


class TrialResult(BaseModel):
    """A primary outcome posted to the registry."""

    outcome: str
    passage: str
    """The posted figures as one line, which also stands in the record's text so that it can be quoted."""
    groups: dict[str, float] = {}
    p_value: str | None = None


class Trial(BaseModel):
    status: str
    """As the registry spells it, such as RECRUITING or TERMINATED."""
    phases: list[str] = []
    enrollment: int | None = None
    interventional: bool = True
    randomised: bool | None = None
    why_stopped: str | None = None
    started: str | None = None
    """An ISO date, which may lack the day. So may `completed`."""
    completed: str | None = None
    conditions: list[str] = []
    interventions: list[str] = []
    """Names as registered, other names included."""
    comparators: list[str] = []
    """Those of `interventions` that only control arms received."""
    has_results: bool = False
    results: list[TrialResult] = []
    papers: list[str] = []
    """Record ids of the papers that report this trial. Background references are left out."""
    processed: str | None = None
    """The day on which the registry processed these data, which its terms ask to be shown."""

    @property
    def stopped(self) -> bool:
        return self.status in ("TERMINATED", "WITHDRAWN", "SUSPENDED")

    @property
    def recruiting(self) -> bool:
        return self.status == "RECRUITING"


class Record(BaseModel):
    id: str
    """`pmid:123`, `nct:NCT...`, `ppr:PPR...`, `label:...`, `ot:...`, `lib:...` or `web:...`."""
    kind: RecordKind = "paper"
    source: str
    title: str
    abstract: str = ""
    """One section a line, as `LABEL: text` where the section has a label."""
    full_text: str = ""
    """The results section of an open-access paper, or the body of an imported PDF."""
    url: str | None = None
    authors: list[str] = []
    journal: str | None = None
    year: int | None = None
    doi: str | None = None
    pmcid: str | None = None
    publication_types: list[str] = []
    mesh: list[str] = []
    standing: Standing = "unchecked"
    same_study: list[str] = []
    """Ids of other records of this study: its registration, preprint or journal version."""
    trial: Trial | None = None
    private: bool = False
    """Text from an imported PDF, which goes to no hosted model unless the operator allows it."""
    invented: bool = False
    """Part of the demo's made-up library."""

    @computed_field  # type: ignore[prop-decorator]
    @property
    def retracted(self) -> bool:
        return self.standing == "retracted"

    @property
    def text(self) -> str:
        """Everything that a quote may be copied from."""
        return "\n".join(part for part in (self.title, self.abstract, self.full_text) if part)
