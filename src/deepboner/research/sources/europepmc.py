"""Europe PMC: preprints, open-access full text, and the journals when PubMed is not asked."""

import asyncio
import re
from collections.abc import Sequence, Set
from functools import partial

from pydantic import BaseModel

from deepboner.research.evidence.records import Record
from deepboner.research.plan import Query, Search
from deepboner.research.sources import phrases
from deepboner.research.sources.channel import DAY, Channel, batches
from deepboner.research.sources.documents import read_each, read_json
from deepboner.research.sources.europepmc_records import read_result, results_section
from deepboner.research.sources.failure import OutageError, SourceError
from deepboner.research.sources.found import Found, combine, failed
from deepboner.research.sources.page import Page, search_page

# Preprints are not peer reviewed, and should not crowd out the papers.
_MOST_PREPRINTS = 15


class FullText(BaseModel):
    results: str


class EuropePMC:
    name = "europepmc"

    def __init__(self, channel: Channel, *, journals: bool) -> None:
        self._channel = channel
        self._journals = journals

    async def search(self, queries: list[Query], known: Set[str]) -> Found:
        if self._journals:
            wanted = phrases.distinct(queries)
        else:
            wanted = phrases.merged(
                query.model_copy(
                    update={
                        "focus": "mechanism" if query.focus == "mechanism" else "treatment",
                        "limit": min(query.limit, _MOST_PREPRINTS),
                    }
                )
                for query in queries
                if query.focus != "reviews"
            )
        searches = [self._search(self._syntax(query), phrases.limit(query), known) for query in wanted]
        return combine(await asyncio.gather(*searches))

    async def fetch(self, ids: list[str]) -> Found:
        return combine(await asyncio.gather(*map(self._fetch, batches(ids, 40))))

    async def full_texts(self, records: list[Record]) -> Found:
        wanted = [record for record in records if re.fullmatch(r"PMC[0-9]+", record.pmcid or "")]
        return combine(await asyncio.gather(*map(self._full_text, wanted)))

    async def check(self) -> Search:
        query = 'TITLE:"aspirin"'
        return Search(source=self.name, query=query, hits=(await self._ask(query, 1)).hits)

    def _syntax(self, query: Query) -> str:
        groups = [phrases.phrases(concept) for concept in phrases.concepts(query)]
        # A named drug or target narrows the few preprints enough.
        if (self._journals or not query.drug) and (words := phrases.focus_words(query.focus)):
            groups.append(words)
        clauses = [
            phrases.any_of(f'{field}:"{text}"' for text in group for field in ("TITLE", "ABSTRACT"))
            for group in groups
        ]
        clauses.append("(SRC:MED OR SRC:PPR)" if self._journals else "SRC:PPR")
        if query.since:
            clauses.append(f"FIRST_PDATE:[{query.since}-01-01 TO 3000-12-31]")
        return " AND ".join(clauses)

    async def _fetch(self, ids: Sequence[str]) -> Found:
        found = await self._search(" OR ".join(map(_by_id, ids)), 2 * len(ids))
        found.records = [
            record for record in found.records if record.id in ids or f"doi:{record.doi}".lower() in ids
        ]
        return found

    async def _search(self, query: str, limit: int, known: Set[str] = frozenset()) -> Found:
        return await search_page(self._channel, query, limit, partial(self._ask, query, limit), known)

    async def _ask(self, query: str, limit: int) -> Page:
        """One page holds up to a thousand results, so no cursor is followed."""
        params = {"query": query, "format": "json", "resultType": "core", "pageSize": limit}
        headers = {"Accept": "application/json"}
        return await self._channel.request("GET", "search", _page, params=params, headers=headers)

    async def _full_text(self, record: Record) -> Found:
        path = f"{record.pmcid}/fullTextXML"

        async def ask() -> FullText:
            try:
                return FullText(results=await self._channel.request("GET", path, results_section))
            except SourceError as error:
                if error.status == 404:
                    return FullText(results="")
                raise

        try:
            text = (await self._channel.cached(path, FullText, ask, seconds=30 * DAY)).results
        except SourceError as error:
            return failed(self.name, path, error)
        if not text:
            return Found(searches=[Search(source=self.name, query=path, hits=0)])
        search = Search(source=self.name, query=path, hits=1, taken=1)
        return Found([record.model_copy(update={"full_text": text})], [search])


def _by_id(id_: str) -> str:
    kind, _, value = id_.partition(":")
    if kind == "doi":
        return f'DOI:"{value}"'
    return f"(EXT_ID:{value} AND SRC:{'MED' if kind == 'pmid' else 'PPR'})"


def _page(content: bytes) -> Page:
    answer = read_json(content)
    if "hitCount" not in answer:
        raise OutageError("it answered with an error of its own")
    results = answer["resultList"]["result"] if answer["hitCount"] else []
    # Patents, theses and the like have no id that a report could cite.
    records, broken = read_each((entry for entry in results if _is_citable(entry)), read_result)
    return Page(hits=answer["hitCount"], records=records, broken=broken)


def _is_citable(entry: object) -> bool:
    return not isinstance(entry, dict) or entry.get("source") in ("MED", "PPR", None)
