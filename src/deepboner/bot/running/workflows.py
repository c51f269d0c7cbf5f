"""DBOS hands sessions to workers, and runs the schedules.

The workflow is a loop over one step and carries only ids, so new code never meets a history that it cannot
replay. DBOS keeps to its own threads, and each step is handed to the bot's event loop.
"""

import asyncio
import concurrent.futures
import logging
import time
from collections.abc import AsyncIterator, Callable, Coroutine, Iterator
from contextlib import asynccontextmanager, contextmanager
from datetime import datetime
from functools import partial
from typing import Any

import sqlalchemy as sa
from dbos import DBOS, EnqueueOptions, ScheduleInput
from dbos import error as dbos_error

from deepboner.bot.conversation.jobs import JOBS
from deepboner.bot.operating.housekeeping import HOUSEKEEPING
from deepboner.bot.running.steps import Steps
from deepboner.bot.services import Services
from deepboner.bot.store.deleting import workflow_id
from deepboner.bot.store.errors import persistently
from deepboner.bot.store.processes import Process
from deepboner.bot.store.queue import advancing
from deepboner.bot.store.tables import sessions

log = logging.getLogger(__name__)

# Never change these three. DBOS resumes a workflow only under the version and the names that began it.
_APPLICATION_VERSION = "1"
_SESSION_WORKFLOW = "session"
_QUEUE = "sessions"

_REVIEW_SECONDS = 2
_SECONDS_TO_END = 3
_UNFINISHED = ["ENQUEUED", "PENDING"]
_FINISHED = ["SUCCESS", "ERROR", "CANCELLED", "MAX_RECOVERY_ATTEMPTS_EXCEEDED"]


class Workflows:
    def __init__(self, services: Services, process: Process, *, advances: bool) -> None:
        self._services = services
        self._process = process
        self._advances = advances
        self._steps = Steps(services)
        self._jobs = {job.name: job for job in (HOUSEKEEPING, *JOBS)}
        self._loop = asyncio.get_running_loop()
        self._tasks: set[asyncio.Task[Any]] = set()
        self._closing = False
        self._enqueued: set[str] = set()
        self._running: set[str] = set()
        self._idle_before: set[str] = set()

    def launch(self, engine: sa.Engine) -> None:
        DBOS(
            config={
                "name": "deepboner",
                "system_database_url": engine.url.set(password=None, query={}).render_as_string(),
                "system_database_engine": engine,
                "application_version": _APPLICATION_VERSION,
                "executor_id": self._process.id,
                "log_level": "WARNING",
                "use_listen_notify": False,
            }
        )

        # Sessions count their own crashes, and end with an apology.
        @DBOS.workflow(name=_SESSION_WORKFLOW, max_recovery_attempts=None)
        def session(session_id: str, run: int) -> None:
            with self._listed_as_running():
                while DBOS.run_step({"name": "advance"}, self._on_loop, self._steps.advance, session_id, run):
                    pass

        @DBOS.workflow(name="job")
        def job(_scheduled: datetime, name: Any) -> None:
            with self._listed_as_running():
                DBOS.run_step({"name": "run"}, self._on_loop, self._run_job, name)

        if not self._advances:
            DBOS.listen_queues([])
        DBOS.launch()
        DBOS.register_queue(
            _QUEUE,
            worker_concurrency=self._services.settings.deepboner_slots,
            polling_interval_sec=0.1,
            on_conflict="always_update" if self._advances else "never_update",
        )
        DBOS.apply_schedules(
            [
                ScheduleInput(schedule_name=name, workflow_fn=job, schedule=entry.cron, context=name)
                for name, entry in self._jobs.items()
            ]
        )

    async def dispatch(self) -> None:
        """Keep DBOS's queue in line with the sessions table, which is the truth. Runs until cancelled."""
        review_at = 0.0
        while True:
            if time.monotonic() >= review_at:
                await self._review()
                review_at = time.monotonic() + _REVIEW_SECONDS
            rows = await persistently(lambda: self._services.database.rows(advancing(sessions.c.durable)))
            if new := [row for row in rows if workflow_id(row.id, row.run) not in self._enqueued]:
                await self._in_thread(self._enqueue, new)
            await self._services.bells.queue.wait(_REVIEW_SECONDS / 2)

    async def close(self) -> None:
        """Drop the steps under way. Their workflows end, and whoever is left enqueues them again."""
        self._closing = True
        patience = _SECONDS_TO_END if self._tasks or self._enqueued else 0
        destroy = partial(DBOS.destroy, destroy_registry=True, workflow_completion_timeout_sec=patience)
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(self._in_thread(destroy), *self._tasks, return_exceptions=True)

    async def _review(self) -> None:
        # In this order: a worker is listed as alive before it takes any work.
        unfinished = await self._in_thread(self._unfinished)
        living = await persistently(self._process.survivors)
        if unfinished is None:
            return
        self._enqueued = set(unfinished)
        if dead := {worker for worker in unfinished.values() if worker and worker not in living}:
            log.warning("Taking over the work of dead processes: %s.", ", ".join(dead))
            await self._in_thread(DBOS.recover_workflows, list(dead))
        # On a full disk DBOS cannot record that a workflow has ended, and would take it for running for ever.
        idle = {name for name, worker in unfinished.items() if worker == self._process.id} - self._running
        if stranded := idle & self._idle_before:
            await self._in_thread(DBOS.delete_workflows, list(stranded))
        self._idle_before = idle

    def _unfinished(self) -> dict[str, str | None]:
        """Each workflow with the worker that runs it. Finished ones are of no use, and are deleted."""
        finished = DBOS.list_workflows(status=_FINISHED, load_input=False, load_output=False, limit=500)
        if finished:
            DBOS.delete_workflows([workflow.workflow_id for workflow in finished])
        return {
            workflow.workflow_id: workflow.executor_id if workflow.status == "PENDING" else None
            for workflow in DBOS.list_workflows(status=_UNFINISHED, load_input=False, load_output=False)
        }

    def _enqueue(self, rows: list[sa.Row[*tuple[Any, ...]]]) -> None:
        for row in rows:
            options = EnqueueOptions(
                workflow_name=_SESSION_WORKFLOW,
                queue_name=_QUEUE,
                workflow_id=workflow_id(row.id, row.run),
                app_version=_APPLICATION_VERSION,
                priority=row.ticket,
            )
            DBOS.enqueue_workflow_with_options(options, row.id, row.run)
            self._enqueued.add(options["workflow_id"])
        if self._advances:
            DBOS.wake_queue(_QUEUE)

    @contextmanager
    def _listed_as_running(self) -> Iterator[None]:
        self._running.add(name := str(DBOS.workflow_id))
        try:
            yield
        finally:
            self._running.discard(name)

    async def _run_job(self, name: str) -> bool:
        if job := self._jobs.get(name):
            await job.run(self._services)
        return True

    async def _in_thread(self, call: Callable[..., Any], *arguments: object) -> Any:
        """Not in the loop's own threads, where it would wait behind the reading of abstracts."""
        threads = concurrent.futures.ThreadPoolExecutor(1)
        try:
            return await self._loop.run_in_executor(threads, call, *arguments)
        except (sa.exc.SQLAlchemyError, dbos_error.DBOSException):
            log.exception("The queue could not be updated, and will be tried again.")
            return None
        finally:
            threads.shutdown(wait=False)

    def _on_loop(self, work: Callable[..., Coroutine[Any, Any, bool]], *arguments: object) -> bool:
        async def tracked() -> bool:
            if self._closing or (task := asyncio.current_task()) is None:
                return False
            self._tasks.add(task)
            try:
                return await work(*arguments)
            finally:
                self._tasks.discard(task)

        try:
            return not self._closing and asyncio.run_coroutine_threadsafe(tracked(), self._loop).result()
        except concurrent.futures.CancelledError:
            return False


@asynccontextmanager
async def open_workflows(services: Services, process: Process, *, advances: bool) -> AsyncIterator[Workflows]:
    """With `advances` off, this process queues sessions and leaves running them to workers."""
    workflows = Workflows(services, process, advances=advances)
    engine = services.database.blocking_engine()
    try:
        await asyncio.to_thread(workflows.launch, engine)
        yield workflows
    finally:
        await workflows.close()
        engine.dispose()
