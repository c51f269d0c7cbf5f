"""One message being handled. What the handler asks for is committed together once it returns.

A handler runs again after a crash, or if a step changed the session first. So it acts only through its turn.
"""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from typing import TypeVar

from pydantic import BaseModel
from sqlalchemy.ext.asyncio import AsyncConnection

from deepboner.bot.messages import Reply
from deepboner.bot.platform import Platform, Refused
from deepboner.bot.running.patience import patiently
from deepboner.bot.services import Services
from deepboner.bot.store.inbox import Received, digest
from deepboner.bot.store.outbox import Delivery
from deepboner.bot.store.queue import place_in_queue
from deepboner.bot.store.sessions import ADVANCING, Session, Status

M = TypeVar("M", bound=BaseModel)
Write = Callable[[AsyncConnection], Awaitable[object]]


@dataclass(frozen=True)
class Station:
    """A platform as one process holds it. Only that process handles its messages and delivers its replies."""

    name: str
    platform: Platform
    durable: bool


@dataclass
class Outcome:
    deliveries: list[Delivery] = field(default_factory=list)
    state: BaseModel | None = None
    status: Status | None = None
    writes: list[Write] = field(default_factory=list)
    started: bool = False
    deferred: bool = False
    forgotten: list[str] = field(default_factory=list)
    scrub: bool = False


class Turn:
    def __init__(
        self, services: Services, station: Station, received: Received, session: Session | None
    ) -> None:
        self.services = services
        self.station = station
        self.received = received
        self.session = session
        """The session that the message is about. Changes to its `memory` are saved."""
        self.message = received.message
        self.platform = station.platform
        self.outcome = Outcome()
        self.new_session_id = digest(received.key)[:12]
        """The id that `start` will give, for buttons in the opening."""

    @property
    def current(self) -> Session:
        if self.session is None:
            raise LookupError("This message belongs to no session.")
        return self.session

    async def load(self, shape: type[M]) -> M:
        return await self.services.sessions.load(self.current, shape)

    def say(self, *replies: Reply) -> None:
        """Answer in the session's thread. Without a session, answer where the message stands."""
        self.outcome.deliveries += map(self._delivery, replies)

    def whisper(self, reply: Reply) -> None:
        """Answer the sender alone."""
        self.outcome.deliveries.append(self._delivery(reply).model_copy(update={"whisper": True}))

    async def say_now(self, name: str, reply: Reply) -> None:
        """Answer ahead of slow work. However often the handler runs, each `name` is said once."""
        session_id = self.session.id if self.session and not self.outcome.started else None
        async with self.services.database.write() as connection:
            if await self.services.inbox.first_sight(connection, digest(self.received.key, name)):
                await self.services.outbox.add(
                    connection, self.station.name, session_id, [self._delivery(reply)]
                )
        self.services.bells.outbox.ring()

    def update(self, state: BaseModel, *, kind: str | None = None, scrub: bool = False) -> None:
        """Replace the state. A step under way is dropped and taken again from the new one."""
        self.current.kind = kind or self.current.kind
        self.outcome.state, self.outcome.scrub = state, scrub

    def resume(self) -> None:
        """Have the session take steps again, until one of them ends it."""
        self.outcome.status = "running" if self.current.status == "running" else "queued"

    def finish(self) -> None:
        self.outcome.status = "idle"

    async def halt(self) -> None:
        """Interrupt the session now, so that no step changes it during this turn. Call it before `load`.

        The session goes on afterwards, unless the turn calls `finish`.
        """
        if self.current.status in ADVANCING:
            await self.services.sessions.commit(self.current, status="halted")
            self.current.status = "halted"
            self.current.version += 1

    def later(self) -> None:
        """Handle this message again when the run has ended. Later messages may pass it meanwhile."""
        if not self.current.busy:
            raise ValueError("Only a busy session has an end to wait for.")
        self.outcome.deferred = True

    def forget(self, *sessions: Session) -> None:
        """Delete these sessions, or else the current one, from every table. Replies are still delivered."""
        self.outcome.forgotten += [session.id for session in sessions or [self.current]]

    def also(self, write: Write) -> None:
        """Write to other tables in the turn's transaction."""
        self.outcome.writes.append(write)

    async def spend(self) -> None:
        """Count one piece of research against the daily limits. `OverLimit` ends the turn with its reply."""
        if self.services.allowance:
            await self.services.allowance.charge(self.received.key, self.message)

    async def start(
        self, kind: str, title: str, opening: Reply, state: BaseModel, *, direct: bool = False
    ) -> None:
        """Post `opening` and queue a new session under it, which becomes `self.session`.

        It spends, and raises `Refused` where the bot cannot post. With `direct` it runs in the sender's DM.
        """
        await self.spend()
        key = self.received.key
        try:
            place = await patiently(
                lambda again: self.platform.open_thread(
                    self.message, title, opening, key=key, again=again, direct=direct
                ),
                again=self.received.tries > 0,
            )
        except Refused:
            if self.services.allowance:
                await self.services.allowance.refund(key)
            raise
        now, station = self.services.clock(), self.station
        self.session = Session(
            self.new_session_id,
            kind,
            title,
            place,
            self.message.sender,
            station.name,
            station.durable,
            now,
            now,
        )
        self.outcome.started, self.outcome.state, self.outcome.status = True, state, "queued"

    async def place_in_queue(self) -> int:
        """1 if the session is next, and 0 if it is not waiting."""
        async with self.services.database.read() as connection:
            return await place_in_queue(connection, self.current, self.services.settings.deepboner_slots)

    def _delivery(self, reply: Reply) -> Delivery:
        bare = self.message.model_copy(update={"text": "", "uploads": []})
        if self.session and (self.message.kind != "command" or self.outcome.started):
            return Delivery(place=self.session.place, reply=reply, answers=bare)
        # A command can be given where the bot cannot post, and nobody else has seen it.
        return Delivery(
            place=self.message.place, reply=reply, answers=bare, whisper=self.message.kind != "message"
        )
