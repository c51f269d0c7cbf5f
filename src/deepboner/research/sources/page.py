"""A page of results from a source that sends whole records with its hits."""

from collections.abc import Awaitable, Callable, Set

from pydantic import BaseModel

from deepboner.research.evidence.records import Record
from deepboner.research.plan import Search
from deepboner.research.sources.channel import Channel
from deepboner.research.sources.documents import unreadable
from deepboner.research.sources.failure import SourceError
from deepboner.research.sources.found import Found, failed


class Page(BaseModel):
    hits: int
    records: list[Record]
    broken: int = 0


async def search_page(
    channel: Channel,
    query: str,
    limit: int,
    ask: Callable[[], Awaitable[Page]],
    known: Set[str] = frozenset(),
) -> Found:
    """Take the page from the cache or from `ask`, and enter it in the search log as `query`."""
    source = channel.service.name
    try:
        page = await channel.cached(f"{limit} {query}", Page, ask)
    except SourceError as error:
        return failed(source, query, error)
    records = page.records[:limit]
    search = Search(
        source=source, query=query, hits=page.hits, taken=len(records), note=unreadable(page.broken)
    )
    return Found([record for record in records if record.id not in known], [search])
