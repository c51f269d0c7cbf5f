"""The result of a session. Dumped as JSON, it is what `deepboner ask --json` prints."""

from datetime import datetime
from typing import Any

from pydantic import BaseModel, field_serializer

from deepboner.research.evidence.findings import Candidate
from deepboner.research.evidence.hypotheses import Hypothesis
from deepboner.research.evidence.records import Record
from deepboner.research.plan import Plan, Search
from deepboner.research.state import Change, Outcome, Round, Statement, StopReason, Task, Usage


class Report(BaseModel):
    question: str
    outcome: Outcome
    stop_reason: StopReason | None = None
    date: datetime
    version: int = 1
    deep: bool = False
    invented: bool = False
    """It stands on the demo's made-up library, and every format says so."""
    plan: Plan
    summary: list[Statement] = []
    """The answer, in a few sentences."""
    synthesis: list[Statement] = []
    """Prose on single candidates, where a model wrote it."""
    candidates: list[Candidate] = []
    hypotheses: list[Hypothesis] = []
    records: list[Record] = []
    """Every record gathered, cited or not, retracted ones too."""
    rounds: list[Round] = []
    ledger: list[Task] = []
    searches: list[Search] = []
    changes: list[Change] = []
    notices: list[str] = []
    """Holes in this run, in plain words: a source down, a dropped term, a model that failed."""
    usage: Usage = Usage()

    @field_serializer("records")
    def _without_their_text(self, records: list[Record]) -> list[dict[str, Any]]:
        """Abstracts are their publishers', and may hold anything. Only checked quotes are passed on."""
        return [record.model_dump(mode="json", exclude={"abstract", "full_text"}) for record in records]
