"""Every role with a model. The built-in form works first, so a failed call loses only the model's part."""

import hashlib
from collections.abc import Awaitable, Callable
from typing import TypeVar

from deepboner.research.agents.builtin import BuiltInRoles
from deepboner.research.agents.model import hypothesis, judge, manager, planner, reader, translator, writer
from deepboner.research.agents.model.calls import Caller, open_caller
from deepboner.research.agents.model.failures import ModelFailure
from deepboner.research.agents.model.meter import Meter
from deepboner.research.agents.model.options import ModelOptions
from deepboner.research.agents.model.turn import Turn
from deepboner.research.agents.question import LONGEST_QUESTION
from deepboner.research.agents.roles import UnclearQuestion
from deepboner.research.cache import Cache
from deepboner.research.evidence.findings import Candidate, Finding, Passage
from deepboner.research.evidence.hypotheses import Hypothesis
from deepboner.research.plan import Plan, Query
from deepboner.research.state import Role, State, Statement, Task, Verdict

Result = TypeVar("Result")

# The share of the budget that each role must leave for judging later rounds and writing the report.
_RESERVE: dict[Role, float] = {
    "planner": 0,
    "reader": 0.45,
    "hypothesis": 0.5,
    "judge": 0.28,
    "manager": 0.35,
    "writer": 0,
}
_LARGEST_RESERVED_BUDGET = 50_000
_SHARE_OF_TRANSLATION = 0.2


class ModelRoles:
    def __init__(self, caller: Caller) -> None:
        self.caller = caller
        self._built_in = BuiltInRoles()

    async def plan(self, state: State) -> tuple[Plan, list[Query]]:
        try:
            built_in = await self._built_in.plan(state)
        except UnclearQuestion as unclear:
            if len(state.question) > LONGEST_QUESTION:
                raise
            if planned := await self._play("planner", state, lambda turn: planner.plan(turn, None), None):
                return planned
            raise UnclearQuestion(" ".join([str(unclear), *state.notices])) from None
        return (
            await self._play("planner", state, lambda turn: planner.plan(turn, built_in[0]), None) or built_in
        )

    async def review(self, state: State, candidates: list[Candidate]) -> list[Finding]:
        return await self._play("reader", state, lambda turn: reader.review(turn, candidates), state.findings)

    async def hypothesise(self, state: State, candidates: list[Candidate]) -> list[Hypothesis]:
        built_in = await self._built_in.hypothesise(state, candidates)
        return await self._play(
            "hypothesis", state, lambda turn: hypothesis.hypothesise(turn, candidates, built_in), built_in
        )

    async def judge(self, state: State, candidates: list[Candidate]) -> Verdict:
        built_in = await self._built_in.judge(state, candidates)

        async def play(turn: Turn) -> Verdict:
            try:
                return await judge.judge(turn, candidates, built_in)
            except ModelFailure as failure:
                if failure.cause == "budget" and _has_more_to_do(state, built_in):
                    state.usage.budget_spent = True
                raise

        return await self._play("judge", state, play, built_in)

    async def manage(self, state: State, candidates: list[Candidate]) -> list[Task]:
        built_in = await self._built_in.manage(state, candidates)
        return await self._play(
            "manager", state, lambda turn: manager.manage(turn, candidates, built_in), built_in
        )

    async def write(self, state: State, candidates: list[Candidate]) -> list[Statement]:
        return await self._play("writer", state, lambda turn: writer.write(turn, candidates), [])

    async def in_english(self, state: State, question: str) -> str:
        return await self._follow_up(
            state, _SHARE_OF_TRANSLATION, lambda turn: translator.in_english(turn, question), question
        )

    async def answer(self, state: State, question: str, passages: list[Passage]) -> list[Statement]:
        # A question is translated again after a search for its answer.
        is_foreign = state.plan is not None and state.plan.language != "English"
        share = 1 - 2 * _SHARE_OF_TRANSLATION if is_foreign else 1
        return await self._follow_up(state, share, lambda turn: writer.answer(turn, question, passages), [])

    async def _follow_up(
        self, state: State, share: float, play: Callable[[Turn], Awaitable[Result]], built_in: Result
    ) -> Result:
        # What comes back can repeat the asker's words, which must go when the session does.
        meter = Meter(state.usage, int(share * self.caller.options.deepboner_followup_budget), keeps=False)
        turn = Turn(self.caller, state, meter)
        try:
            return await play(turn)
        except ModelFailure as failure:
            turn.tell(failure)
            return built_in

    async def _play(
        self, role: Role, state: State, play: Callable[[Turn], Awaitable[Result]], built_in: Result
    ) -> Result:
        budget = self.caller.options.deepboner_token_budget
        reserve = int(_RESERVE[role] * min(budget, _LARGEST_RESERVED_BUDGET))
        meter = Meter(state.usage, budget - state.usage.tokens - reserve, payer=_payer(role, state))
        turn = Turn(self.caller, state, meter)
        try:
            result = await play(turn)
        except ModelFailure as failure:
            turn.tell(failure)
            result = built_in
        _credit(role, turn)
        return result


async def open_model_roles(options: ModelOptions, *, cache: Cache) -> ModelRoles:
    """Raises `ModelSetupError` for a wrong key or name."""
    return ModelRoles(await open_caller(options, cache=cache))


def _has_more_to_do(state: State, verdict: Verdict) -> bool:
    """Otherwise the research was over anyway, and the budget cut nothing short."""
    has_rounds = len(state.rounds) + 1 < state.round_limit
    return has_rounds and (state.deep or (bool(verdict.queries) and state.new_records > 0))


def _payer(role: Role, state: State) -> str:
    step = (state.started.isoformat(), state.question, role, len(state.rounds), state.usage.tokens)
    return hashlib.sha256(repr(step).encode()).hexdigest()


def _credit(role: Role, turn: Turn) -> None:
    roles = turn.state.usage.roles
    if turn.contributed:
        # The built-in reader reads every record, whatever the model does.
        alone = role != "reader" and not turn.failed and roles.get(role, "model") == "model"
        roles[role] = "model" if alone else "both"
    elif turn.failed:
        roles[role] = "built-in" if roles.get(role, "built-in") == "built-in" else "both"
