"""The part of a platform that is the same wherever one person sits in front of the process itself."""

import secrets
from abc import ABC, abstractmethod
from asyncio import to_thread
from pathlib import Path

from deepboner.bot.messages import Incoming, Person, Place, Reply, Upload
from deepboner.bot.platform import Check, Desk, Refused


class LocalPlatform(ABC):
    """Each visitor has a channel of their own, and each conversation a thread. Subclasses write `show`."""

    name: str

    @abstractmethod
    async def show(self, place: Place, reply: Reply) -> None: ...

    def new_thread(self, visitor: Person) -> Place:
        return Place(platform=self.name, channel=visitor.id, thread=secrets.token_hex(8), direct=True)

    def message(self, place: Place, sender: Person, text: str, *, deep: bool = False) -> Incoming:
        return Incoming(
            id=secrets.token_hex(12), kind="message", place=place, sender=sender, text=text, deep=deep
        )

    async def start(self, desk: Desk) -> None:
        self.desk = desk

    async def stop(self) -> None:
        return

    async def open_thread(
        self, message: Incoming, title: str, opening: Reply, *, key: str, again: bool, direct: bool = False
    ) -> Place:
        await self.show(message.place, opening)
        return message.place

    async def post(self, place: Place, reply: Reply, *, key: str, again: bool) -> None:
        await self.show(place, reply)

    async def whisper(self, message: Incoming, reply: Reply) -> None:
        await self.show(message.place, reply)

    async def download(self, upload: Upload, *, max_bytes: int) -> bytes:
        """`upload.location` is a path on this machine."""
        return await to_thread(_read, upload, max_bytes)

    async def link(self, place: Place) -> str | None:
        return None

    async def is_admin(self, place: Place, person: Person) -> bool:
        return False

    async def can_read(self, place: Place, person: Person) -> bool:
        return place.channel == person.id

    async def check(self) -> list[Check]:
        return []


def _read(upload: Upload, max_bytes: int) -> bytes:
    try:
        with Path(upload.location).open("rb") as file:
            content = file.read(max_bytes + 1)
    except OSError as error:
        raise Refused(f"I could not read {upload.name}: {error.strerror}.") from error
    if len(content) > max_bytes:
        raise Refused(f"{upload.name} is larger than {max_bytes / 10**6:g} MB, the most that I read.")
    return content
