"""What the loop asks of its roles, whether they are built in or played by a model."""

from typing import Protocol

from deepboner.research.evidence.findings import Candidate, Finding, Passage
from deepboner.research.evidence.hypotheses import Hypothesis
from deepboner.research.plan import Plan, Query
from deepboner.research.state import State, Statement, Task, Verdict


class UnclearQuestion(Exception):
    """The question cannot be researched as it stands. The message says why, for the asker."""


class Roles(Protocol):
    """A role changes nothing in the state but `usage` and `notices`, and returns only what may be shown."""

    async def plan(self, state: State) -> tuple[Plan, list[Query]]:
        """Understand the question and give the first round's queries, or raise `UnclearQuestion`."""

    async def review(self, state: State, candidates: list[Candidate]) -> list[Finding]:
        """Return all findings, after a closer reading of the records that decide the grades."""

    async def hypothesise(self, state: State, candidates: list[Candidate]) -> list[Hypothesis]: ...

    async def judge(self, state: State, candidates: list[Candidate]) -> Verdict: ...

    async def manage(self, state: State, candidates: list[Candidate]) -> list[Task]:
        """In deep mode, return the updated ledger. Its first open tasks are worked on next."""

    async def write(self, state: State, candidates: list[Candidate]) -> list[Statement]: ...

    async def in_english(self, state: State, question: str) -> str:
        """A follow-up in the session's language, put in English. Any other comes back as it is."""

    async def answer(self, state: State, question: str, passages: list[Passage]) -> list[Statement]:
        """Put a follow-up's answer in prose, from these passages alone. Empty lets the quotes speak."""
