"""An MCP client as a platform: replies go to whichever tool call is waiting on their thread."""

from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager

from deepboner.bot.local_platform import LocalPlatform
from deepboner.bot.messages import Place, Reply

Listener = Callable[[Reply], Awaitable[None]]


class McpPlatform(LocalPlatform):
    name = "mcp"

    def __init__(self) -> None:
        self._listeners: dict[str | None, list[Listener]] = {}

    async def show(self, place: Place, reply: Reply) -> None:
        for listener in self._listeners.get(place.thread, []):
            await listener(reply)

    @contextmanager
    def listening(self, place: Place, listener: Listener) -> Iterator[None]:
        self._listeners.setdefault(place.thread, []).append(listener)
        try:
            yield
        finally:
            self._listeners[place.thread].remove(listener)
            if not self._listeners[place.thread]:
                del self._listeners[place.thread]
