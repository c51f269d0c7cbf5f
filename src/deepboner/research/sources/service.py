"""The way to one web service, shared by all sessions: its rate, its retries and its outages."""

import asyncio
import math
import time
from collections.abc import Awaitable, Callable, Collection, Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import TypeVar

import httpx

from deepboner.research.sources.failure import MALFORMED, OutageError, SourceError
from deepboner.research.sources.pace import Pace
from deepboner.research.sources.transfer import check_status, transfer

T = TypeVar("T")
Exchange = Callable[[Callable[[], None]], Awaitable[T]]
"""One attempt. It may call its argument to say that the request has just left."""

_BACKOFF = (0.25, 1.0)
_LONGEST_WAIT = 20
_LONGEST_PAUSE = 600
_PARALLEL_REQUESTS = 12
# More than one blip can hit at once.
_FAILURES_OF_AN_OUTAGE = _PARALLEL_REQUESTS + 4


@dataclass(frozen=True)
class Limits:
    interval: float
    burst: int = 1
    daily: int | None = None


class Service:
    """While a service fails, one request retries and the others wait for its verdict.

    A retry waits its turn, so behind a long queue a run of failures is verdict enough.
    """

    def __init__(
        self,
        name: str,
        url: str,
        *,
        client: httpx.AsyncClient,
        pace: Pace,
        limits: Limits,
        silence: float,
        key: Mapping[int, str],
    ) -> None:
        """`key` names the setting to blame for each status that may mean a wrong key."""
        self.name = name
        self.url = url
        self.client = client
        self.silence = silence
        self._key = key
        self._pace = pace
        self._limits = limits
        self._places = asyncio.Semaphore(_PARALLEL_REQUESTS)
        self._turn = asyncio.Lock()
        self._probe = asyncio.Lock()
        self._sent_at = self._answered_at = self._down_at = self._paused_until = -math.inf
        self._outage = ""
        self._failures_in_a_row = 0
        self._last_left = asyncio.Event()
        self._last_left.set()

    async def send(
        self,
        request: httpx.Request,
        read: Callable[[bytes], T],
        *,
        since: float,
        accept: Collection[int] = (),
    ) -> T:
        """`read` runs in a thread. It also gets the bodies of the error statuses in `accept`."""

        async def exchange(has_left: Callable[[], None]) -> T:
            async def trace(event: str, _: object) -> None:
                if event.endswith("send_request_body.complete"):
                    has_left()

            request.extensions["trace"] = trace
            response, body = await transfer(self.client, request, silence=self.silence)
            if response.status_code not in accept:
                check_status(response)
            try:
                return await asyncio.to_thread(read, body)
            except MALFORMED:
                raise OutageError("the answer is not in the expected form") from None

        try:
            return await self.call(exchange, since=since)
        except SourceError as error:
            if error.status and error.status in self._key:
                raise SourceError(f"{error}; check {self._key[error.status]}", status=error.status) from None
            raise

    async def call(self, exchange: Exchange[T], *, since: float) -> T:
        """Give up at once if the service has been found down after `since`, a monotonic time."""
        began = time.monotonic()
        retries = 0
        probing = False
        try:
            while True:
                try:
                    return await self._attempt(exchange, since)
                except OutageError as outage:
                    self._give_up_if_spent(outage, retries, began)
                failed_at = time.monotonic()
                await asyncio.sleep(_BACKOFF[retries])
                retries += 1
                probing = probing or await self._become_probe(failed_at)
        finally:
            if probing:
                self._probe.release()

    def _give_up_if_spent(self, outage: OutageError, retries: int, began: float) -> None:
        now = time.monotonic()
        self._failures_in_a_row += 1
        if self._failures_in_a_row % _FAILURES_OF_AN_OUTAGE == 0:
            self._down_at, self._outage = now, str(outage)
        if outage.wait:
            self._paused_until = max(self._paused_until, now + min(outage.wait, _LONGEST_PAUSE))
        if retries < outage.retries and (outage.wait or 0) <= _LONGEST_WAIT:
            return
        # If others were answered meanwhile, the fault lies with this request alone.
        if self._answered_at < began:
            self._down_at, self._outage = now, str(outage)
        raise outage

    async def _become_probe(self, failed_at: float) -> bool:
        if self._answered_at > failed_at:
            return False
        await self._probe.acquire()
        if self._answered_at > failed_at:
            self._probe.release()
            return False
        return True

    async def _attempt(self, exchange: Exchange[T], since: float) -> T:
        left = asyncio.Event()

        def has_left() -> None:
            self._sent_at = time.monotonic()
            left.set()

        async with self._places:
            async with self._turn:
                await self._wait_for_slot(since)
                self._last_left = left
            try:
                answer = await exchange(has_left)
            finally:
                left.set()
        self._answered_at, self._failures_in_a_row = time.monotonic(), 0
        return answer

    async def _wait_for_slot(self, since: float) -> None:
        limits = self._limits
        self._refuse_if_down(since)
        if (pause := self._paused_until - time.monotonic()) > _LONGEST_WAIT:
            raise SourceError(f"it asked for a pause, which lasts another {pause:.0f} s")
        await asyncio.sleep(max(0, pause))
        if limits.daily is not None and await self._pace.count(self.name) > limits.daily:
            raise SourceError(f"the daily limit of {limits.daily:,} requests is spent")
        await self._pace.wait(self.name, limits.interval, limits.burst)
        if limits.burst == 1:
            # On a busy machine the last request may have left late, and close to this one's slot.
            with suppress(TimeoutError):
                async with asyncio.timeout(1):
                    await self._last_left.wait()
            await asyncio.sleep(max(0, self._sent_at + limits.interval - time.monotonic()))
        self._refuse_if_down(since)
        self._sent_at = time.monotonic()

    def _refuse_if_down(self, since: float) -> None:
        if self._down_at > max(since, self._answered_at):
            raise SourceError(self._outage)
