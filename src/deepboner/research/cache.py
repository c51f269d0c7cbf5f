"""Where answers of sources and readings of models are kept, so that neither is paid for twice."""

import time
from collections import OrderedDict
from collections.abc import Callable, Iterable, Mapping
from typing import Protocol


class Cache(Protocol):
    async def get(self, key: str) -> bytes | None: ...

    async def put(self, key: str, value: bytes, *, seconds: float) -> None: ...

    async def get_many(self, keys: Iterable[str]) -> dict[str, bytes]: ...

    async def put_many(self, values: Mapping[str, bytes], *, seconds: float) -> None: ...


class MemoryCache:
    """Drops the least recently used values once it holds more than `max_bytes`."""

    def __init__(self, max_bytes: int = 64 * 2**20, clock: Callable[[], float] = time.monotonic) -> None:
        self._entries: OrderedDict[str, tuple[float, bytes]] = OrderedDict()
        self._free = max_bytes
        self._clock = clock

    async def get(self, key: str) -> bytes | None:
        entry = self._entries.get(key)
        if entry is None or entry[0] <= self._clock():
            return None
        self._entries.move_to_end(key)
        return entry[1]

    async def put(self, key: str, value: bytes, *, seconds: float) -> None:
        if replaced := self._entries.pop(key, None):
            self._free += len(replaced[1])
        self._entries[key] = (self._clock() + seconds, value)
        self._free -= len(value)
        while self._free < 0:
            self._free += len(self._entries.popitem(last=False)[1][1])

    async def get_many(self, keys: Iterable[str]) -> dict[str, bytes]:
        return {key: value for key in keys if (value := await self.get(key)) is not None}

    async def put_many(self, values: Mapping[str, bytes], *, seconds: float) -> None:
        for key, value in values.items():
            await self.put(key, value, seconds=seconds)
