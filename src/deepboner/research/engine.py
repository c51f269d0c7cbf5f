"""The one loop: plan, then search, read, hypothesise and judge in rounds, then write."""

from asyncio import to_thread
from collections.abc import Callable
from datetime import UTC, datetime

from deepboner.research import gathering, widening
from deepboner.research.agents.builtin import BuiltInRoles
from deepboner.research.agents.queries import about
from deepboner.research.agents.roles import Roles
from deepboner.research.changes import adding, digest
from deepboner.research.evidence.records import Record
from deepboner.research.followup.answer import Answer, answer
from deepboner.research.followup.asking import Context
from deepboner.research.followup.passages import Embeds
from deepboner.research.plan import Query
from deepboner.research.prose import Block, note
from deepboner.research.report.progress import ledger, progress
from deepboner.research.sources.sources import Searchable, Sources
from deepboner.research.state import Round, State, StopReason, Task, Verdict
from deepboner.research.steering import candidates, standings

QUICK_ROUNDS = 3
DEEP_ROUNDS = 7
# Whoever said stop is waiting, and this many records take about half a second to read.
_READ_AT_A_STOP = 100
_DEEPER_ROUNDS = 2
_TASKS_IN_A_ROUND = 4
_ENOUGH_CLINICAL = 7
_ENOUGH_MECHANISM = 6

Replies = list[list[Block]]


class Engine:
    """Holds nothing of a session, so any process can take a stored state one step further."""

    def __init__(
        self,
        sources: Sources,
        *,
        roles: Roles | None = None,
        library: Searchable | None = None,
        embedder: Embeds | None = None,
        lookalikes: widening.Lookalikes = lambda _: [],
        max_rounds: int | None = None,
        clock: Callable[[], datetime] = lambda: datetime.now(UTC),
    ) -> None:
        self._sources = sources
        self._roles = roles or BuiltInRoles()
        self._library = library
        self._embedder = embedder
        self._lookalikes = lookalikes
        self._max_rounds = max_rounds
        self._clock = clock

    def start(self, question: str, *, deep: bool = False) -> State:
        limit = self._max_rounds or (DEEP_ROUNDS if deep else QUICK_ROUNDS)
        return State(question=question, deep=deep, started=self._clock(), round_limit=limit)

    async def run(
        self,
        question: str,
        *,
        deep: bool = False,
        on_progress: Callable[[list[Block]], object] = lambda _: None,
    ) -> State:
        state = self.start(question, deep=deep)
        while state.step != "done":
            state, replies = await self.advance(state)
            for reply in replies:
                on_progress(reply)
        return state

    async def advance(self, state: State) -> tuple[State, Replies]:
        """Take one step, and return the new state with the progress replies that the step causes."""
        if state.step == "done":
            return state, []
        steps = {
            "plan": self._plan,
            "search": self._search,
            "read": self._read,
            "hypothesise": self._hypothesise,
            "judge": self._judge,
            "write": self._write,
        }
        told, state = set(state.notices), state.working_copy()
        replies = await steps[state.step](state)
        # The report repeats every notice, so those of the last step need no reply of their own.
        if state.step != "done" and (news := [note(text) for text in state.notices if text not in told]):
            replies.insert(0, news)
        return state, replies

    async def stop(self, state: State) -> State:
        """End now, with what has been gathered."""
        state = state.working_copy()
        state.unread, left = state.unread[:_READ_AT_A_STOP], state.unread[_READ_AT_A_STOP:]
        await to_thread(gathering.read_new, state)
        state.unread = left
        state.stop_reason, state.step, state.finished = "stopped", "done", self._clock()
        return state

    def deepen(self, state: State, drug: str | None = None) -> State:
        """Reopen a finished session for a few more rounds, on one drug or on whatever is open."""
        state = state.working_copy()
        state.round_limit = len(state.rounds) + min(_DEEPER_ROUNDS, self._max_rounds or _DEEPER_ROUNDS)
        # A stopped run had announced searches that it never finished.
        owed = state.queries if state.rounds and state.rounds[-1].gaps else []
        state.stop_reason = None
        state.version += 1
        state.step = "plan" if state.plan is None else "search"
        if state.plan is None:
            return state
        wider = [query.model_copy(update={"limit": 2 * query.limit}) for query in _opening(state)[:2]]
        drugs = [drug] if drug else list(dict.fromkeys(c.drug for c in candidates(state)))[:4]
        state.queries = [about([name], state.plan, "any", limit=100 if drug else 60) for name in drugs]
        if drug:
            state.round_limit = len(state.rounds) + 1
            state.queries += [
                about([drug], state.plan, focus, limit=60) for focus in ("randomised", "mechanism")
            ]
        else:
            state.queries += wider
        state.queries += [query for query in owed if query not in state.queries]
        return state

    async def follow_up(self, state: State, text: str, context: Context | None = None) -> Answer:
        return await answer(state.working_copy(), text, context or Context(), self._roles, self._embedder)

    async def look_further(self, state: State, queries: list[Query]) -> State:
        """Run the short search that a follow-up's answer asked for."""
        state = state.working_copy()
        sources = self._sources.session(library=self._library, skip={"web"})
        before = len(state.searches)
        await gathering.search(state, sources, queries, also=False)
        await to_thread(gathering.read_new, state)
        await gathering.complete(state, sources, [query.drug.name for query in queries if query.drug])
        state.further, state.further_failed = [*state.further, *queries], _failed(state, before)
        if state.new_records:
            state.version += 1
        return state

    async def add(
        self, state: State, ids: list[str], files: dict[str, list[Record]], *, by: str
    ) -> adding.Additions:
        """Take in records by identifier, and those read from files, which are given by the file's name."""
        return await adding.add(state, self._sources.session(skip={"web"}), ids, files, by)

    async def search_again(self, state: State) -> digest.Digest:
        sources = self._sources.session(library=self._library, skip={"web"}, fresh=True)
        return await digest.search_again(state, sources)

    async def _plan(self, state: State) -> Replies:
        state.plan, state.queries = await self._roles.plan(state)
        state.step = "search"
        if not state.deep:
            return []
        state.ledger = state.ledger or [Task(title="Survey the field", queries=state.queries)]
        return [ledger(state)]

    async def _search(self, state: State) -> Replies:
        await gathering.search(state, self._open_sources(state), state.queries)
        state.step = "read"
        if gathering.nothing_reachable(state):
            state.stop_reason, state.step = "sources_unavailable", "write"
        return []

    async def _read(self, state: State) -> Replies:
        await to_thread(gathering.read_new, state)
        graded = await to_thread(candidates, state)
        if not state.rounds and widening.is_thin(state, graded):
            await to_thread(widening.widen, state, self._lookalikes)
        state.findings = await self._roles.review(state, graded)
        state.step = "hypothesise"
        return []

    async def _hypothesise(self, state: State) -> Replies:
        state.hypotheses = await self._roles.hypothesise(state, await to_thread(candidates, state))
        state.step = "judge"
        return []

    async def _judge(self, state: State) -> Replies:
        graded = await to_thread(candidates, state)
        verdict = await self._roles.judge(state, graded)
        leaders = (c for c in graded if c.grade != "against" and (c.findings or c.trials))
        names = (
            c.condition if state.plan and state.plan.shape == "uses_of_drug" else c.drug for c in leaders
        )
        done = Round(
            number=len(state.rounds) + 1,
            queries=state.queries,
            new_records=state.new_records,
            mechanism=verdict.mechanism,
            clinical=verdict.clinical,
            confidence=verdict.confidence,
            leaders=list(dict.fromkeys(names))[:5],
        )
        state.rounds.append(done)
        if state.deep:
            state.ledger = [_settled(task, state) for task in state.ledger]
            state.ledger = await self._roles.manage(state, graded)
            tasks = _next_tasks(state)
            verdict.gaps = [task.title for task in tasks]
            verdict.queries = [query for task in tasks for query in task.queries]
        state.stop_reason = _reason_to_stop(state, verdict)
        if state.stop_reason is None:
            done.gaps, state.queries = verdict.gaps, verdict.queries
        state.step = "write" if state.stop_reason else "search"
        replanned = state.deep and state.stop_reason is None and (done.number == 1 or not state.new_records)
        return [progress(state), ledger(state)] if replanned else [progress(state)]

    async def _write(self, state: State) -> Replies:
        if state.stop_reason == "sources_unavailable":
            await to_thread(gathering.read_new, state)
        else:
            await gathering.complete(state, self._open_sources(state))
            graded = await to_thread(candidates, state)
            state.statements, state.written_for = await self._roles.write(state, graded), standings(graded)
        state.step, state.finished = "done", self._clock()
        return []

    def _open_sources(self, state: State) -> Sources:
        # Web search is paid for and gives only leads, so it is asked in the first round alone.
        skip = gathering.sources_down(state) | ({"web"} if state.rounds else set())
        return self._sources.session(library=self._library, skip=skip)


def _reason_to_stop(state: State, verdict: Verdict) -> StopReason | None:
    # One round is never enough, since the evidence against the leaders has not been looked for.
    convinced = verdict.clinical >= _ENOUGH_CLINICAL and verdict.mechanism >= _ENOUGH_MECHANISM
    if convinced and len(state.rounds) > 1 and not state.deep:
        return "satisfied"
    if state.usage.budget_spent:
        return "budget"
    # Deep mode replans after one empty round, and a thin field is widened after it.
    patience = 2 if state.deep or (state.widened and len(state.rounds) == 1) else 1
    recent = state.rounds[-patience:]
    if len(recent) == patience and not any(done.new_records for done in recent):
        return "nothing_new"
    if not verdict.queries:
        return "satisfied" if verdict.clinical >= _ENOUGH_CLINICAL else "nothing_new"
    return "round_limit" if len(state.rounds) >= state.round_limit else None


def _next_tasks(state: State) -> list[Task]:
    """After a stall, many tasks are tried at once, so that giving up means that they all brought nothing."""
    waiting = [task for task in state.ledger if task.status == "open" and task.queries]
    return waiting[: _TASKS_IN_A_ROUND if state.new_records else 3 * _TASKS_IN_A_ROUND]


def _settled(task: Task, state: State) -> Task:
    if task.status == "open" and task.queries and all(query in state.queries for query in task.queries):
        return task.model_copy(update={"status": "done" if state.new_records else "stalled"})
    return task


def _opening(state: State) -> list[Query]:
    return state.rounds[0].queries if state.rounds else state.queries


def _failed(state: State, since: int) -> list[str]:
    return list(dict.fromkeys(entry.source for entry in state.searches[since:] if entry.failure))
