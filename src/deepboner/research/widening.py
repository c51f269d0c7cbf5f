"""Where literature is thin, look at shared targets and similar conditions as well."""

from collections.abc import Callable

from deepboner.research.evidence.conditions import condition_concept
from deepboner.research.evidence.findings import Candidate
from deepboner.research.plan import Concept
from deepboner.research.state import State

Lookalikes = Callable[[str], list[str]]
"""Names the diseases whose phenotype is most like that of the named one."""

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


def widen(state: State, lookalikes: Lookalikes) -> None:
    if state.plan is None or state.plan.condition is None:
        return
    taken = {term.lower() for term in state.plan.condition.terms}
    names = next(filter(None, map(lookalikes, state.plan.condition.terms[:3])), [])
    # A disease that MeSH lists has a literature to search, so those go first.
    alike = [*filter(None, map(condition_concept, names)), *(Concept(name=name) for name in names)]
    similar = []
    for concept in (*alike[:1], *state.similar, *alike[1:]):
        if concept.name.lower() not in taken:
            similar.append(concept)
            taken.update(map(str.lower, concept.terms))
    state.plan = state.plan.model_copy(update={"similar": similar[:_MOST_SIMILAR]})
    state.widened = True
