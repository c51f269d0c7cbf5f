import pytest
from ddgs.exceptions import DDGSException

from deepboner.research.cache import MemoryCache
from deepboner.research.plan import Concept, Query
from deepboner.research.sources.options import SourceOptions
from deepboner.research.sources.pace import MemoryPace
from deepboner.research.sources.sources import open_sources

QUERY = Query(condition=Concept(name="fibromyalgia", synonyms=["fibrositis"]))


async def search_with(duckduckgo):
    options = SourceOptions(deepboner_sources="web")
    async with open_sources(
        options, cache=MemoryCache(), pace=MemoryPace(), duckduckgo=duckduckgo
    ) as sources:
        return await sources.search([QUERY], set())


async def test_brave_is_asked_once_a_round_and_nothing_is_kept_or_fetched(standin):
    async with standin.sources(deepboner_sources="web", brave_api_key="key") as sources:
        for _ in range(2):
            found = await sources.search([QUERY, QUERY.model_copy(update={"focus": "treatment"})], set())

    [record] = found.records
    assert (record.kind, record.abstract) == ("web", "Some clinics now try memantine & naltrexone.")
    assert [request.params["q"] for request in standin.requests] == [
        "fibromyalgia drug repurposing trial"
    ] * 2
    assert standin.requests[0].headers["X-Subscription-Token"] == "key"


async def test_a_bad_brave_key_is_named(standin):
    standin.respond("web", '{"error": {"code": "SUBSCRIPTION_TOKEN_INVALID"}}', status=422)
    async with standin.sources(deepboner_sources="web", brave_api_key="key") as sources:
        [logged] = await sources.check()

    assert "BRAVE_API_KEY" in logged.failure


async def test_without_a_key_only_duckduckgo_is_asked():
    backends = []

    def duckduckgo(text, *, max_results, backend):
        backends.append(backend)
        return [{"title": "A lead", "href": url} for url in ("javascript:alert(1)", "https://example.org/")]

    found = await search_with(duckduckgo)

    assert backends == ["duckduckgo"]
    assert [record.url for record in found.records] == ["https://example.org/"]


@pytest.mark.parametrize("message", ["No results found.", "Could not connect."])
async def test_silence_from_duckduckgo_is_not_taken_for_no_hits(message):
    def duckduckgo(text, **_):
        raise DDGSException(message)

    assert (await search_with(duckduckgo)).searches[0].failure
