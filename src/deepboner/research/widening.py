"""Where literature is thin, look at shared targets and similar conditions as well."""

from deepboner.research.evidence.findings import Candidate
from deepboner.research.state import State

_MOST_SIMILAR = 2


def is_thin(state: State, candidates: list[Candidate]) -> bool:
    """Few papers exist and little was tried in people. An outage is a hole, and not thin literature."""
    tried = [c for c in candidates if c.grade in ("strong", "moderate", "mixed", "weak")]
    firm = [c for c in tried if c.grade in ("strong", "moderate")]
    papers = sum(record.kind == "paper" for record in state.records.values())
    outage = any(entry.failure for entry in state.searches if entry.source == "pubmed")
    asks_for_any_drug = state.plan is not None and state.plan.shape == "condition"
    sparse = (len(tried) < 3 and papers < 100) or (len(firm) < 2 and papers < 30)
    return asks_for_any_drug and sparse and not outage


def widen(state: State) -> None:
    if state.plan and state.plan.condition:
        state.plan = state.plan.model_copy(update={"similar": state.similar[:_MOST_SIMILAR]})
        state.widened = True
