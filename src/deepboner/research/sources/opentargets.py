"""The Open Targets Platform: from a disease to its targets, and from targets to drugs and back."""

import re
from collections.abc import Awaitable, Callable
from functools import cache, partial
from importlib.resources import files

from pydantic import BaseModel

from deepboner.research.plan import Concept, Search
from deepboner.research.sources import targets
from deepboner.research.sources.channel import DAY, Channel
from deepboner.research.sources.documents import Json, read_json
from deepboner.research.sources.failure import MALFORMED, SourceError
from deepboner.research.sources.found import Found, combine, failed

_MOST_NAMES = 10


class Answer(BaseModel):
    found: Found


class OpenTargets:
    name = "opentargets"

    def __init__(self, channel: Channel) -> None:
        self._channel = channel

    async def of_condition(self, condition: Concept) -> Found:
        async def ask() -> Found:
            # Ids change between releases, and a near miss would be another disease: only a name will do.
            ids = await self._identify(condition.terms[:_MOST_NAMES], "disease")
            if not ids:
                return Found()
            return targets.of_disease(await self._ask("Disease", id=next(iter(ids.values()))), condition)

        return await self._logged(f"targets of {' or '.join(condition.terms[:_MOST_NAMES])}", ask)

    async def of_target(self, target: Concept) -> Found:
        async def ask() -> Found:
            ids = list((await self._identify(target.terms[:_MOST_NAMES], "target")).values())
            if not ids:
                hits = (await self._ask("FindTarget", text=target.name))["search"]["hits"]
                ids = [hit["id"] for hit in hits]
            return targets.of_target(await self._ask("Target", id=ids[0])) if ids else Found()

        return await self._logged(f"drugs that act on {' or '.join(target.terms[:_MOST_NAMES])}", ask)

    async def of_drugs(self, drugs: list[str]) -> Found:
        async def ask() -> Found:
            ids = await self._identify(drugs, "drug")
            return targets.of_drugs(await self._ask("Drugs", ids=list(ids.values())), ids) if ids else Found()

        return await self._logged(f"targets and withdrawals of {', '.join(sorted(drugs))}", ask)

    async def check(self) -> Search:
        release = targets.release(await self._ask("Version"))
        return Search(source=self.name, query="meta", hits=1, note=f"Release {release}.")

    async def _logged(self, query: str, ask: Callable[[], Awaitable[Found]]) -> Found:
        async def answer() -> Answer:
            try:
                return Answer(found=await ask())
            except MALFORMED:
                raise SourceError("the answer is not in the expected form") from None

        try:
            found = (await self._channel.cached(query, Answer, answer, seconds=7 * DAY)).found
        except SourceError as error:
            return failed(self.name, query, error)
        search = Search(source=self.name, query=query, hits=len(found.targets), taken=len(found.records))
        return combine([found, Found(searches=[search])])

    async def _identify(self, names: list[str], entity: str) -> dict[str, str]:
        """The id of each name that has one, in the order of `names`."""
        mappings = (await self._ask("Identify", terms=names, entity=entity))["mapIds"]["mappings"]
        hits = {mapping["term"].casefold(): mapping["hits"] for mapping in mappings if mapping["hits"]}
        # A name may also be a synonym of other entries.
        return {
            name: max(hits[key], key=partial(_is_called, key))["id"]
            for name in names
            if (key := name.casefold()) in hits
        }

    async def _ask(self, operation: str, **variables: str | list[str]) -> Json:
        body = {"query": operations()[operation], "variables": variables}
        return await self._channel.request("POST", "", _data, accept=[400], json=body)


def _is_called(name: str, hit: Json) -> bool:
    return bool(hit["name"].casefold() == name)


@cache
def operations() -> dict[str, str]:
    """Each query as a document of its own, so that a change of schema breaks only those it touches."""
    text = files(__package__).joinpath("opentargets.graphql").read_text(encoding="utf-8")
    blocks = {re.split(r"\W+", block)[1]: block for block in text.strip().split("\n\n")}
    return {
        name: "\n".join([block, *(blocks[used] for used in re.findall(r"\.\.\.(\w+)", block))])
        for name, block in blocks.items()
        if block.startswith("query")
    }


def _data(content: bytes) -> Json:
    answer = read_json(content)
    if answer.get("errors"):
        raise SourceError("it refused the query; its schema may have changed")
    return dict(answer["data"])
