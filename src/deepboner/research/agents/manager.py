"""The built-in manager of deep mode: a ledger with one search for each candidate, and one for each gap."""

from deepboner.research.agents.judge import judge
from deepboner.research.agents.queries import any_of
from deepboner.research.evidence.conditions import condition_concept
from deepboner.research.evidence.findings import Candidate
from deepboner.research.plan import Plan, Query
from deepboner.research.report.wording import capital
from deepboner.research.state import State, Task

_MOST_CANDIDATES = 12


def manage(state: State, candidates: list[Candidate]) -> list[Task]:
    ledger = [
        task.model_copy(update={"known": _known(task, candidates) or task.known}) for task in state.ledger
    ]
    verdict = judge(state, candidates)
    gaps = [
        Task(title=capital(gap), queries=[query])
        for gap, query in zip(verdict.gaps, verdict.queries, strict=True)
    ]
    dossiers = [dossier(state.plan or Plan(), candidate) for candidate in candidates[:_MOST_CANDIDATES]]
    titles = {task.title for task in ledger}
    if state.rounds and state.new_records == 0:
        # The last tasks brought nothing, so other angles go ahead of more of the same.
        return [task for task in gaps if task.title not in titles] + ledger
    new = dossiers + (gaps if len(ledger) < 2 * _MOST_CANDIDATES else [])
    return ledger + [task for task in new if task.title not in titles]


def dossier(plan: Plan, candidate: Candidate) -> Task:
    """The task of finding everything on one candidate."""
    condition = plan.condition or condition_concept(candidate.condition)
    query = Query(condition=condition, drug=any_of([candidate.drug]), limit=60)
    return Task(title=_title(candidate), queries=[query])


def _known(task: Task, candidates: list[Candidate]) -> str | None:
    if task.status == "open":
        return None
    return next((f"Graded {c.grade}." for c in candidates if _title(c) == task.title), None)


def _title(candidate: Candidate) -> str:
    return capital(f"{candidate.drug} in {candidate.condition}" if candidate.condition else candidate.drug)
