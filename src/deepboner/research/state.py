"""Everything that a research session knows, as one value that can be stored and resumed.

Stored states must open in later versions: give every new field a default.
"""

from copy import copy
from datetime import datetime
from typing import Literal

from pydantic import BaseModel

from deepboner.research.evidence.findings import Direction, DrugFacts, Finding, Passage
from deepboner.research.evidence.hypotheses import Hypothesis, TargetLink
from deepboner.research.evidence.records import Record
from deepboner.research.plan import Concept, Plan, Query, Search

Step = Literal["plan", "search", "read", "hypothesise", "judge", "write", "done"]
Outcome = Literal["answered", "nothing_found", "sources_unavailable", "budget_spent", "stopped"]
StopReason = Literal["satisfied", "round_limit", "nothing_new", "sources_unavailable", "budget", "stopped"]
Role = Literal["planner", "reader", "hypothesis", "judge", "writer", "manager"]


class Verdict(BaseModel):
    """The judge's view of the evidence so far. It advises; code decides whether to stop."""

    mechanism: int
    clinical: int
    confidence: float = 1
    gaps: list[str] = []
    """What is missing, each as a noun phrase: "randomised trials of naltrexone"."""
    queries: list[Query] = []


class Round(BaseModel):
    number: int
    queries: list[Query]
    new_records: int
    mechanism: int
    clinical: int
    confidence: float = 1
    leaders: list[str] = []
    gaps: list[str] = []


class Statement(BaseModel):
    """One sentence of prose with the records that it stands on."""

    text: str
    records: list[str] = []
    drug: str | None = None
    """The candidate whose dossier it belongs to. None for the summary."""
    condition: str | None = None
    """That candidate's condition, since one drug can have a dossier for each of several."""
    by: Literal["built-in", "model"] = "built-in"


class Usage(BaseModel):
    tokens: int = 0
    cost: float | None = None
    """In US dollars, where the model's price is known."""
    model: str | None = None
    roles: dict[Role, Literal["built-in", "model", "both"]] = {}
    """Which form did each role's work. A role that is absent was built-in."""
    budget_spent: bool = False
    sentences_checked: int = 0
    sentences_rejected: int = 0
    proposals_rejected: int = 0
    """Terms, readings, links and gaps that the model proposed and code could not confirm."""


class Task(BaseModel):
    """One entry in deep mode's ledger."""

    title: str
    queries: list[Query] = []
    status: Literal["open", "done", "stalled"] = "open"
    known: str = ""


class Change(BaseModel):
    """One act of steering. Changes lie over the evidence and never alter it, so each can be undone."""

    kind: Literal[
        "exclude_record", "exclude_drug", "correct", "add", "only_randomised", "only_human", "since"
    ]
    by: str
    record: str | None = None
    drug: str | None = None
    direction: Direction | None = None
    year: int | None = None
    brought: list[str] = []
    """The records that an `add` brought, which undoing it removes."""
    attached: bool = False
    """They came from a file, and `record` describes that file."""
    version: int = 0
    """The version of the report that it made. Changes that one message asked for share it."""
    undone_by: str | None = None


class State(BaseModel):
    question: str
    started: datetime
    deep: bool = False
    step: Step = "plan"
    """The step to take next."""
    plan: Plan | None = None
    queries: list[Query] = []
    """What the current round searches for."""
    further: list[Query] = []
    """What follow-ups have searched for."""
    further_failed: list[str] = []
    """Sources that failed in the last of those searches."""
    round_limit: int = 3
    records: dict[str, Record] = {}
    unread: list[str] = []
    new_records: int = 0
    findings: list[Finding] = []
    safety: dict[str, list[Passage]] = {}
    """Sentences on side effects, by drug."""
    facts: dict[str, DrugFacts] = {}
    targets: list[TargetLink] = []
    widened: bool = False
    """The literature was thin, so shared targets and similar conditions count too."""
    similar: list[Concept] = []
    """Conditions that the search could be widened to."""
    leads: list[str] = []
    """Drugs worth a search that no record yet supports, such as those that web hits name."""
    suggested: list[str] = []
    """Drugs that a model suggested. They are searched for, and not named until a record names them."""
    looked_up: list[str] = []
    """Records whose full text has been asked for."""
    hypotheses: list[Hypothesis] = []
    searches: list[Search] = []
    rounds: list[Round] = []
    ledger: list[Task] = []
    statements: list[Statement] = []
    """The writer's prose, already verified."""
    written_for: str = ""
    """The standings that the prose describes."""
    notices: list[str] = []
    """What the reader must be told about the run itself, such as a model that failed."""
    changes: list[Change] = []
    version: int = 1
    stop_reason: StopReason | None = None
    finished: datetime | None = None
    usage: Usage = Usage()

    @property
    def holds_attachments(self) -> bool:
        """Nothing made from an attached file may be cached, since it must go when the session does."""
        return any(change.attached for change in self.changes)

    def working_copy(self) -> "State":
        """A copy for a step to change. Records and findings are shared: they are replaced, never edited."""
        containers = {name: copy(value) for name, value in self if isinstance(value, list | dict)}
        return self.model_copy(update={**containers, "usage": self.usage.model_copy(deep=True)})
