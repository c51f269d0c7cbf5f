"""Web search, for leads. Only concept names are sent, and no page is fetched."""

import asyncio
import hashlib
from collections.abc import Callable, Set
from functools import partial
from urllib.parse import urlsplit

from deepboner.research.evidence.records import Record
from deepboner.research.plan import Query, Search
from deepboner.research.sources import phrases
from deepboner.research.sources.channel import Channel
from deepboner.research.sources.documents import Json, read_each, read_json, without_markup
from deepboner.research.sources.failure import OutageError, SourceError
from deepboner.research.sources.found import Found, failed
from deepboner.research.sources.options import BRAVE_URL, SourceOptions

DuckDuckGo = Callable[..., list[Json]]
"""Blocking, and called like `ddgs.DDGS().text`."""

_MOST_HITS = 10


class Web:
    name = "web"

    def __init__(self, channel: Channel, options: SourceOptions, duckduckgo: DuckDuckGo | None) -> None:
        self._channel = channel
        self._key = options.brave_api_key
        self._uses_brave = bool(self._key) or options.deepboner_web_url != BRAVE_URL
        self._duckduckgo = duckduckgo or partial(_ddgs_text, timeout=channel.service.silence)

    async def search(self, queries: list[Query], known: Set[str]) -> Found:
        """Searches are billed, and hits only name drugs to look up: one open query a round is enough.

        Nothing is cached, since Brave's terms do not allow it.
        """
        query = next(
            (query for query in queries if not query.drug and query.focus in ("any", "treatment")), None
        )
        if query is None:
            return Found()
        names = " ".join(phrases.phrases(concept)[0] for concept in phrases.concepts(query))
        text = f"{' '.join(names[:360].split()[:45])} drug repurposing trial"
        try:
            records = await self._hits(text, min(query.limit, _MOST_HITS))
        except SourceError as error:
            return failed(self.name, text, error)
        return Found([record for record in records if record.id not in known], [self._entry(text, records)])

    async def check(self) -> Search:
        return self._entry("aspirin", await self._hits("aspirin", 1))

    def _entry(self, text: str, records: list[Record]) -> Search:
        return Search(source=self.name, query=text, hits=len(records), taken=len(records))

    async def _hits(self, text: str, count: int) -> list[Record]:
        if self._uses_brave:
            return (await self._brave(text, count))[:count]
        ask = partial(asyncio.to_thread, self._ask_duckduckgo, text, count)
        return await self._channel.service.call(lambda _: ask(), since=self._channel.since)

    async def _brave(self, text: str, count: int) -> list[Record]:
        # The spelling check would "correct" the names of drugs.
        params = {"q": text, "count": count, "result_filter": "web", "spellcheck": 0, "text_decorations": 0}
        headers = {"Accept": "application/json"}
        if self._key:
            headers["X-Subscription-Token"] = self._key.get_secret_value()
        return await self._channel.request(
            "GET", "", _brave_hits, accept=[422], params=params, headers=headers
        )

    def _ask_duckduckgo(self, text: str, count: int) -> list[Record]:
        from ddgs.exceptions import DDGSException

        try:
            hits = self._duckduckgo(text, max_results=count, backend="duckduckgo")
        except DDGSException:
            # ddgs raises the same for an outage as for no hits, so neither may pass for "nothing found".
            raise OutageError("DuckDuckGo gave no results", retries=0) from None
        return read_each(hits[:count], lambda hit: _record(hit["href"], hit["title"], hit.get("body", "")))[0]


def _ddgs_text(text: str, *, timeout: float, max_results: int, backend: str) -> list[Json]:
    from ddgs import DDGS
    from ddgs.engines import ENGINES

    # ddgs would quietly ask other engines in its place.
    if backend not in ENGINES["text"]:
        raise SourceError("this version of ddgs cannot search DuckDuckGo")
    return DDGS(timeout=max(1, round(timeout))).text(text, max_results=max_results, backend=backend)


def _brave_hits(content: bytes) -> list[Record]:
    answer = read_json(content)
    if error := answer.get("error"):
        is_key = error.get("code") == "SUBSCRIPTION_TOKEN_INVALID"
        raise SourceError("Brave refused the request", status=401 if is_key else None)
    if not {"web", "query", "type"} & set(answer):
        raise OutageError("the answer is not in the expected form")
    hits = answer.get("web", {}).get("results", [])
    return read_each(hits, lambda hit: _record(hit["url"], hit["title"], hit.get("description", "")))[0]


def _record(url: str, title: str, snippet: str) -> Record:
    address = urlsplit(url)
    if address.scheme not in ("http", "https"):
        raise ValueError("not a web page")
    return Record(
        id=f"web:{hashlib.sha256(url.encode()).hexdigest()[:12]}",
        kind="web",
        source="web",
        title=without_markup(title),
        abstract=without_markup(snippet),
        url=url,
        journal=address.hostname,
    )
