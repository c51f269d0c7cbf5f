"""The manager of deep mode: it splits the question, orders the open tasks, and replans after a stall."""

from asyncio import to_thread
from pathlib import Path

from pydantic import BaseModel

from deepboner.research.agents.model.calls import Job
from deepboner.research.agents.model.proposals import Proposal, confirmed, suggestions
from deepboner.research.agents.model.turn import Turn
from deepboner.research.evidence.findings import Candidate
from deepboner.research.state import Task

_MOST_NEW = 2
_MOST_CHOSEN = 3
_MOST_DRUGS = 8


class Steering(BaseModel):
    next: list[int]
    new: list[Proposal] = []


JOB = Job(Path(__file__).with_name("manager.md"), Steering, max_output=250)


async def manage(turn: Turn, candidates: list[Candidate], ledger: list[Task]) -> list[Task]:
    """`ledger` is the built-in manager's. The model adds to it and reorders it, and can drop nothing."""
    visible = turn.visible(candidates, len(candidates))
    secret = {candidate.drug.lower() for candidate in candidates} - {
        candidate.drug.lower() for candidate in visible
    }
    tasks = [
        {"n": n, "task": task.title, "status": task.status}
        for n, task in sorted(enumerate(ledger, 1), key=lambda entry: entry[1].status != "open")
        if not any(drug in task.title.lower() for drug in secret)
    ]
    stalled = turn.state.new_records == 0
    asked = {**turn.subject, "known": {c.drug: c.grade for c in visible[:_MOST_DRUGS]}, "stalled": stalled}
    answer, _ = await turn.caller.ask_about(JOB, tasks, lambda some: {**asked, "ledger": some}, turn.meter)

    searches = await to_thread(confirmed, turn, turn.plan, answer.new, _MOST_NEW) | suggestions(turn)
    planned = [query for task in ledger for query in task.queries]
    new = [
        Task(title=gap[0].upper() + gap[1:], queries=[query])
        for gap, query in searches.items()
        if query not in planned
    ]
    waiting = {n: task for n, task in enumerate(ledger, 1) if task.status == "open"}
    chosen = [waiting.pop(n) for n in dict.fromkeys(answer.next[:_MOST_CHOSEN]) if n in waiting]
    turn.contributed = bool(new or chosen)
    if not turn.contributed:
        return ledger
    ahead = new + chosen if stalled else chosen[:2] + new + chosen[2:]
    return [task for task in ledger if task.status != "open"] + ahead + list(waiting.values())
