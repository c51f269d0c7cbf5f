"""ClinicalTrials.gov, through version 2 of its API."""

import asyncio
from collections.abc import Sequence, Set

from deepboner.research.plan import Concept, Query, Search
from deepboner.research.sources import phrases
from deepboner.research.sources.channel import Channel, batches
from deepboner.research.sources.documents import read_each, read_json
from deepboner.research.sources.found import Found, combine
from deepboner.research.sources.page import Page, search_page
from deepboner.research.sources.registrations import read_study

# Sites, contacts and adverse-event tables are most of a study's size.
_FIELDS = (
    "IdentificationModule,StatusModule,LeadSponsorName,BriefSummary,ConditionsModule,DesignModule,"
    "ArmsInterventionsModule,PrimaryOutcomeMeasure,ReferencesModule,OutcomeMeasuresModule,HasResults,VersionHolder"
)
_MEDICINES = (
    "AREA[InterventionType](DRUG OR BIOLOGICAL OR DIETARY_SUPPLEMENT OR COMBINATION_PRODUCT OR GENETIC)"
)
_PAGE = 200
_MOST_PAGES = 6


class ClinicalTrials:
    name = "clinicaltrials"

    def __init__(self, channel: Channel) -> None:
        self._channel = channel

    async def search(self, queries: list[Query], known: Set[str]) -> Found:
        """A registry holds no reviews or laboratory work, and one search serves every other focus."""
        wanted = [
            query if query.focus == "negative" else query.model_copy(update={"focus": "any"})
            for query in queries
            if query.focus not in ("reviews", "mechanism")
        ]
        searches = [
            self._studies(_filters(query), phrases.limit(query), known) for query in phrases.merged(wanted)
        ]
        return combine(await asyncio.gather(*searches))

    async def fetch(self, ids: list[str]) -> Found:
        return combine(await asyncio.gather(*map(self._fetch, batches(ids, 100))))

    async def check(self) -> Search:
        params = {"query.intr": "aspirin", "pageSize": "1", "countTotal": "true", "fields": "NCTId"}
        page, _ = await self._channel.request("GET", "studies", _page, params=params)
        return Search(source=self.name, query="query.intr=aspirin", hits=page.hits)

    async def _fetch(self, ids: Sequence[str]) -> Found:
        return await self._studies(
            {"filter.ids": ",".join(id_.removeprefix("nct:") for id_ in ids)}, len(ids)
        )

    async def _studies(self, filters: dict[str, str], limit: int, known: Set[str] = frozenset()) -> Found:
        params = filters | {"fields": _FIELDS, "countTotal": "true", "pageSize": str(min(limit, _PAGE))}
        if "filter.ids" not in filters:
            params["sort"] = "@relevance"

        async def ask() -> Page:
            whole, token = await self._channel.request("GET", "studies", _page, params=params)
            # A short or empty page need not be the last.
            for _ in range(_MOST_PAGES - 1):
                if not token or len(whole.records) + whole.broken >= limit:
                    break
                next_page = params | {"pageToken": token}
                page, token = await self._channel.request("GET", "studies", _page, params=next_page)
                whole.records += page.records
                whole.broken += page.broken
            return whole

        shown = "; ".join(f"{name}={value}" for name, value in filters.items())
        return await search_page(self._channel, shown, limit, ask, known)


def _filters(query: Query) -> dict[str, str]:
    def clause(*concepts: Concept | None) -> str:
        return " AND ".join(phrases.quoted(concept) for concept in concepts if concept)

    advanced = [] if query.drug else [_MEDICINES]
    if query.since:
        advanced.append(f"AREA[StartDate]RANGE[{query.since}-01-01,MAX]")
    filters = {
        "query.cond": clause(query.condition),
        "query.intr": clause(query.drug),
        "query.term": clause(*query.topics),
        "filter.advanced": " AND ".join(advanced),
        "filter.overallStatus": "TERMINATED,WITHDRAWN,SUSPENDED" if query.focus == "negative" else "",
    }
    return {name: value for name, value in filters.items() if value}


def _page(content: bytes) -> tuple[Page, str | None]:
    answer = read_json(content)
    records, broken = read_each(answer["studies"], read_study)
    page = Page(hits=answer.get("totalCount", len(records) + broken), records=records, broken=broken)
    return page, answer.get("nextPageToken")
