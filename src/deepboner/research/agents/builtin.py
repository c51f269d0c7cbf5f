"""Every role without a model. It is the default, and what a model's failed step falls back to."""

from asyncio import to_thread

from deepboner.research.agents import hypothesis, judge, manager
from deepboner.research.agents.queries import first_queries
from deepboner.research.agents.question import understand
from deepboner.research.evidence.findings import Candidate, Finding, Passage
from deepboner.research.evidence.hypotheses import Hypothesis
from deepboner.research.plan import Plan, Query
from deepboner.research.state import State, Statement, Task, Verdict


class BuiltInRoles:
    async def plan(self, state: State) -> tuple[Plan, list[Query]]:
        plan, notices = await to_thread(understand, state.question)
        state.notices += [notice for notice in notices if notice not in state.notices]
        return plan, await to_thread(first_queries, plan)

    async def review(self, state: State, candidates: list[Candidate]) -> list[Finding]:
        return state.findings

    async def hypothesise(self, state: State, candidates: list[Candidate]) -> list[Hypothesis]:
        return await to_thread(hypothesis.hypothesise, state, candidates)

    async def judge(self, state: State, candidates: list[Candidate]) -> Verdict:
        return await to_thread(judge.judge, state, candidates)

    async def manage(self, state: State, candidates: list[Candidate]) -> list[Task]:
        return await to_thread(manager.manage, state, candidates)

    async def write(self, state: State, candidates: list[Candidate]) -> list[Statement]:
        """Nothing is stored: the built-in answer is made from the grades whenever a report is."""
        return []

    async def in_english(self, state: State, question: str) -> str:
        return question

    async def answer(self, state: State, question: str, passages: list[Passage]) -> list[Statement]:
        """Without a model, the quotes are the answer."""
        return []
