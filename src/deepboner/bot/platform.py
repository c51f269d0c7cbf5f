"""What the bot needs of a chat platform, and what a platform may ask of the bot."""

from dataclasses import dataclass
from typing import Protocol

from deepboner.bot.messages import Incoming, Person, Place, Reply, Upload


class PlatformSetupError(Exception):
    """A token or a setting is wrong. The message says how to mend it."""


class Refused(Exception):
    """The platform will not do this, now or later. The message says why, in words fit for the user."""


class Delayed(Exception):
    """It may work later. Unless `nothing_sent`, the post may have arrived all the same."""

    def __init__(self, reason: str, *, retry_after: float | None = None, nothing_sent: bool = False) -> None:
        super().__init__(reason)
        self.retry_after = retry_after
        self.nothing_sent = nothing_sent


@dataclass(frozen=True)
class Check:
    """One line of `deepboner doctor`."""

    name: str
    ok: bool
    detail: str


class Desk(Protocol):
    """The bot, as an adapter sees it."""

    async def receive(self, message: Incoming) -> None:
        """Store the message if it is for the bot and new. Acknowledge it only once this has returned."""

    async def open_threads(self, platform: str) -> list[tuple[Place, str | None]]:
        """Threads that may have had messages during downtime, with the id of the last one stored."""

    async def history(self, platform: str, space: str, person: Person) -> Reply:
        """The past sessions that this person may see, for a page that only they see."""


class Platform(Protocol):
    """Methods that reach the platform raise `Refused` or `Delayed`.

    `key` is an opaque name of at most 22 characters for one delivery. With `again`, an earlier try had an
    unknown outcome, so the adapter looks for that key first and sends only what is missing.
    """

    name: str

    async def start(self, desk: Desk) -> None:
        """Connect and return once messages flow, or raise `PlatformSetupError`."""

    async def stop(self) -> None: ...

    async def open_thread(
        self, message: Incoming, title: str, opening: Reply, *, key: str, again: bool, direct: bool = False
    ) -> Place:
        """Post `opening` and return where the session goes on: the message's own thread, or a new one.

        With `direct`, that is in the sender's DM with the bot.
        """

    async def post(self, place: Place, reply: Reply, *, key: str, again: bool) -> None: ...

    async def whisper(self, message: Incoming, reply: Reply) -> None:
        """Answer the sender alone, even where the bot cannot post."""

    async def download(self, upload: Upload, *, max_bytes: int) -> bytes: ...

    async def link(self, place: Place) -> str | None: ...

    async def is_admin(self, place: Place, person: Person) -> bool: ...

    async def can_read(self, place: Place, person: Person) -> bool: ...

    async def check(self) -> list[Check]:
        """Test tokens and permissions, without `start`."""
