"""The page as a platform. It keeps each thread's replies in memory, for its visitor's browser to collect."""

import time
from asyncio import to_thread
from collections import OrderedDict
from dataclasses import dataclass

from deepboner.adapters.web.rendering import render
from deepboner.bot.local_platform import LocalPlatform
from deepboner.bot.messages import File, Place, Reply

_MOST_BYTES = 200_000_000


@dataclass(frozen=True)
class Post:
    number: int
    html: str
    files: list[File]

    @property
    def size(self) -> int:
        return len(self.html) + sum(len(file.content) for file in self.files)


class WebPlatform(LocalPlatform):
    name = "web"

    def __init__(self, most_bytes: int = _MOST_BYTES) -> None:
        self._threads: OrderedDict[tuple[str, str | None], list[Post]] = OrderedDict()
        self._room = most_bytes
        self._number = 0

    def posts(self, place: Place) -> list[Post]:
        """A place's channel is its visitor, so nobody else's posts can be named."""
        return self._threads.get((place.channel, place.thread), [])

    async def show(self, place: Place, reply: Reply) -> None:
        # Taken from the clock, so that a page left open across a restart goes on where it was.
        number = self._number = max(self._number + 1, time.time_ns() // 1_000_000)
        html = await to_thread(render, reply, f"/threads/{place.thread}/files/{number}")
        post, key = Post(number, html, reply.files), (place.channel, place.thread)
        self._threads.setdefault(key, []).append(post)
        self._threads.move_to_end(key)
        self._room -= post.size
        self._drop_oldest()

    async def link(self, place: Place) -> str | None:
        return f"#{place.thread}"

    def _drop_oldest(self) -> None:
        """The sessions stay in the database, so a thread that is dropped can be reopened."""
        while self._room < 0 and self._threads:
            key, posts = next(iter(self._threads.items()))
            self._room += posts.pop(0).size
            if not posts:
                del self._threads[key]
