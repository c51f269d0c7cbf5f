"""One step's use of a service, through the cache."""

import asyncio
import hashlib
import time
from collections.abc import Awaitable, Callable, Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, TypeVar
from weakref import WeakValueDictionary

from pydantic import BaseModel, ValidationError

from deepboner.research.cache import Cache
from deepboner.research.sources.service import Service

T = TypeVar("T")
Model = TypeVar("Model", bound=BaseModel)

DAY = 86_400


@dataclass(frozen=True)
class Channel:
    service: Service
    cache: Cache
    fresh: bool = False
    """Read nothing from the cache. What is fetched still renews it."""
    since: float = field(default_factory=time.monotonic)
    locks: WeakValueDictionary[str, asyncio.Lock] = field(default_factory=WeakValueDictionary)

    async def request(
        self,
        method: str,
        path: str,
        read: Callable[[bytes], T],
        *,
        accept: Collection[int] = (),
        **content: Any,
    ) -> T:
        url = f"{self.service.url.rstrip('/')}/{path}" if path else self.service.url
        request = self.service.client.build_request(method, url, **content)
        return await self.service.send(request, read, since=self.since, accept=accept)

    async def cached(
        self, name: str, kind: type[Model], fetch: Callable[[], Awaitable[Model]], *, seconds: float = DAY
    ) -> Model:
        async with self.alone([name]):
            if kept := await self.load([name], kind):
                return kept[name]
            value = await fetch()
            await self.store({name: value}, seconds=seconds)
            return value

    def alone(self, names: Iterable[str]) -> asyncio.Lock:
        """Sessions that want the same thing take turns, so that all but the first find it in the cache."""
        return self.locks.setdefault("\n".join(sorted(names)), asyncio.Lock())

    async def load(self, names: Iterable[str], kind: type[Model]) -> dict[str, Model]:
        keys = {self._key(name, kind): name for name in names}
        if self.fresh or not keys:
            return {}
        values = {}
        for key, content in (await self.cache.get_many(list(keys))).items():
            # What another version stored in another shape is fetched again.
            with suppress(ValidationError):
                values[keys[key]] = kind.model_validate_json(content)
        return values

    async def store(self, values: Mapping[str, BaseModel], *, seconds: float = DAY) -> None:
        contents = {
            self._key(name, type(value)): value.model_dump_json(exclude_defaults=True).encode()
            for name, value in values.items()
        }
        if contents:
            await self.cache.put_many(contents, seconds=seconds)

    def _key(self, name: str, kind: type[BaseModel]) -> str:
        # With the address in the key, a mirror's answers are never taken for the service's own.
        digest = hashlib.sha256(f"{self.service.url}\n{kind.__name__}\n{name}".encode()).hexdigest()
        return f"{self.service.name}:{digest[:40]}"


def batches(items: Sequence[T], most: int) -> list[Sequence[T]]:
    return [items[start : start + most] for start in range(0, len(items), most)]
