"""PubMed, through NCBI's E-utilities."""

import asyncio
import re
from collections.abc import Sequence, Set

from pydantic import BaseModel

from deepboner.research.evidence.records import Record
from deepboner.research.plan import Concept, Query, Search
from deepboner.research.sources import phrases
from deepboner.research.sources.channel import Channel, batches
from deepboner.research.sources.documents import read_json, unreadable
from deepboner.research.sources.failure import OutageError, SourceError
from deepboner.research.sources.found import Found, combine, failed
from deepboner.research.sources.options import SourceOptions
from deepboner.research.sources.pubmed_xml import PubmedSet, read_pubmed_xml

_BATCH = 300


class Hits(BaseModel):
    count: int
    ids: list[str]
    dropped: list[str]


class PubMed:
    name = "pubmed"

    def __init__(self, channel: Channel, options: SourceOptions) -> None:
        self._channel = channel
        # Every request is a form, which keeps the key out of addresses and so out of proxies' logs.
        self._form = {"db": "pubmed", "tool": "deepboner"}
        if options.ncbi_email:
            self._form["email"] = options.ncbi_email
        if options.ncbi_api_key:
            self._form["api_key"] = options.ncbi_api_key.get_secret_value()

    async def search(self, queries: list[Query], known: Set[str]) -> Found:
        """All the searches come first, so that their records share the requests that fetch them."""
        listed = await asyncio.gather(*map(self._list, phrases.distinct(queries)))
        wanted = dict.fromkeys(id_ for _, ids in listed for id_ in ids if id_ not in known)
        records, failures = await self._records(list(wanted))
        for search, ids in listed:
            missing = [id_ for id_ in ids if id_ not in known and id_ not in records]
            search.taken = len(ids) - len(missing)
            if failure := next((failures[id_] for id_ in missing if id_ in failures), None):
                search.hits, search.failure = None, f"its records could not be fetched: {failure}"
            elif missing:
                search.note = unreadable(len(missing))
        return Found([records[id_] for id_ in wanted if id_ in records], [search for search, _ in listed])

    async def fetch(self, ids: list[str]) -> Found:
        records, failures = await self._records(ids)
        search = Search(source=self.name, query=" ".join(ids), hits=len(records), taken=len(records))
        if failures:
            search.hits, search.failure = None, next(iter(failures.values()))
        return Found([records[id_] for id_ in ids if id_ in records], [search])

    async def fetch_dois(self, dois: list[str]) -> Found:
        return combine(await asyncio.gather(*map(self._fetch_dois, batches(dois, 50))))

    async def check(self) -> Search:
        term = '"aspirin"[tiab]'
        return Search(source=self.name, query=term, hits=(await self._esearch(term, 1)).count)

    async def _fetch_dois(self, dois: Sequence[str]) -> Found:
        term = " OR ".join(f'"{doi}"[doi]' for doi in dois)
        try:
            hits = await self._esearch(term, 2 * len(dois))
        except SourceError as error:
            return failed(self.name, term, error)
        fetched = await self.fetch(hits.ids)
        records = [record for record in fetched.records if (record.doi or "").lower() in dois]
        if failure := fetched.searches[0].failure:
            return Found(records, [Search(source=self.name, query=term, failure=failure)])
        return Found(records, [Search(source=self.name, query=term, hits=len(records), taken=len(records))])

    async def _list(self, query: Query) -> tuple[Search, list[str]]:
        term = _term(query)
        try:
            hits = await self._esearch(term, phrases.limit(query), query.since)
            lost = _lost(query, hits)
            if lost and all(" " in phrases.phrases(concept)[0] for concept in lost):
                # A rare phrase is missing from PubMed's phrase index, which a proximity search does not use.
                near_term = _term(query, near=lost)
                near_hits = await self._esearch(near_term, phrases.limit(query), query.since)
                if near_hits.count:
                    term, hits, lost = near_term, near_hits, _lost(query, near_hits)
        except SourceError as error:
            return Search(source=self.name, query=term, failure=str(error)), []
        shown = f"{term}, from {query.since}" if query.since else term
        terms = [text for concept in phrases.concepts(query) for text in phrases.phrases(concept)]
        search = Search(source=self.name, query=shown, hits=hits.count, dropped_terms=_dropped(terms, hits))
        if lost:
            search.hits = 0
            search.note = f'PubMed does not know "{lost[0].name}". What it found without it was not used.'
            return search, []
        return search, hits.ids

    async def _esearch(self, term: str, limit: int, since: int | None = None) -> Hits:
        form = {"term": term, "retmode": "json", "retmax": str(limit), "sort": "relevance"}
        if since:
            form |= {"datetype": "pdat", "mindate": str(since), "maxdate": "3000"}

        async def ask() -> Hits:
            hits = await self._channel.request("POST", "esearch.fcgi", _hits, data=self._form | form)
            return hits.model_copy(update={"ids": hits.ids[:limit]})

        return await self._channel.cached(repr(form), Hits, ask)

    async def _records(self, ids: list[str]) -> tuple[dict[str, Record], dict[str, str]]:
        """Return the records by id, and the reason for each id whose request failed."""
        failures: dict[str, str] = {}

        async def fetch(batch: Sequence[str]) -> None:
            form = {"id": ",".join(id_.removeprefix("pmid:") for id_ in batch), "retmode": "xml"}
            try:
                answer = await self._channel.request("POST", "efetch.fcgi", _set, data=self._form | form)
            except SourceError as error:
                failures.update(dict.fromkeys(batch, str(error)))
                return
            # PubMed answers some bad ids with another record.
            fetched = {record.id: record for record in answer.records if record.id in batch}
            records.update(fetched)
            await self._channel.store(fetched)

        async with self._channel.alone(ids):
            records = await self._channel.load(ids, Record)
            await asyncio.gather(*map(fetch, batches([id_ for id_ in ids if id_ not in records], _BATCH)))
        return records, failures


def _term(query: Query, near: Sequence[Concept] = ()) -> str:
    """The tag turns off PubMed's own mapping, which takes some abbreviations for journals."""
    clauses = [
        phrases.any_of(
            f'"{text}"[tiab:~0]' if concept in near and " " in text else f'"{text}"[tiab]'
            for text in phrases.phrases(concept)
        )
        for concept in phrases.concepts(query)
    ]
    if words := phrases.focus_words(query.focus):
        indexed = phrases.focus_filters(query.focus)
        clauses.append(phrases.any_of([*indexed, *(f'"{word}"[tiab]' for word in words)]))
    return " AND ".join(clauses)


def _hits(content: bytes) -> Hits:
    result = read_json(content).get("esearchresult", {})
    if "ERROR" in result or "count" not in result:
        raise OutageError("it answered with an error of its own")
    return Hits(
        count=result["count"],
        ids=[f"pmid:{int(pmid)}" for pmid in result["idlist"]],
        dropped=[
            *result.get("errorlist", {}).get("phrasesnotfound", []),
            *result.get("warninglist", {}).get("quotedphrasesnotfound", []),
        ],
    )


def _set(content: bytes) -> PubmedSet:
    answer = read_pubmed_xml(content)
    if answer.broken and not answer.records:
        raise OutageError("none of the records could be read")
    return answer


def _words(text: str) -> frozenset[str]:
    return frozenset(re.findall(r"\w+", text.partition("[")[0].casefold()))


def _dropped(terms: list[str], hits: Hits) -> list[str]:
    """PubMed names a dropped term with or without its quotes and tag, or names just the unknown word."""
    reported = {_words(text) for text in hits.dropped}
    unknown = {_words(text) for text in hits.dropped if '"' not in text and " " not in text}
    return [
        term
        for term in terms
        if _words(term) in reported or any(word and word <= _words(term) for word in unknown)
    ]


def _lost(query: Query, hits: Hits) -> list[Concept]:
    """The concepts of which PubMed searched for no term at all."""
    return [
        concept
        for concept in phrases.concepts(query)
        if _dropped(terms := phrases.phrases(concept), hits) == terms
    ]
