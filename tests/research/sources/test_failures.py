import asyncio
import base64
import gzip
import itertools
import json
import logging
import socket
import time
import tracemalloc

import pytest

from deepboner.research.cache import MemoryCache
from deepboner.research.plan import Concept, Query
from deepboner.research.sources.options import SERVICES
from deepboner.research.sources.transfer import MAX_BYTES

FIBROMYALGIA = Concept(name="fibromyalgia")
QUERIES = [Query(condition=FIBROMYALGIA, topics=[Concept(name=topic)]) for topic in "abcde"]
NO_STUDIES = json.dumps({"studies": []}).encode()


async def whole_step(sources):
    steps = sources.search(QUERIES, set()), sources.targets(condition=FIBROMYALGIA)
    return [logged for found in await asyncio.gather(*steps) for logged in found.searches]


@pytest.mark.parametrize("fault", ["refuse", "hang", "trickle", "garbage", 503])
async def test_with_everything_down_a_step_ends_within_thirty_requests(standin, fault):
    standin.fail(None, fault)
    async with standin.sources(deepboner_source_timeout=0.1) as sources:
        step = sources.session()
        searches = await whole_step(step)
        again = await whole_step(step)

    assert {logged.source for logged in searches} == set(SERVICES) - {"openfda"}
    assert all(logged.failure and logged.hits is None for logged in searches + again)
    assert len(standin.requests) <= 30


@pytest.mark.parametrize("fault", ["hang", 503])
async def test_an_outage_is_not_tried_by_every_waiting_session(standin, fault):
    standin.fail(None, fault)
    async with standin.sources(deepboner_sources="pubmed", deepboner_source_timeout=0.1) as sources:
        sessions = [sources.session() for _ in range(200)]
        results = await asyncio.gather(*(step.fetch([f"pmid:{n}"]) for n, step in enumerate(sessions, 1)))

    assert all(found.searches[0].failure for found in results)
    assert len(standin.requests) <= 30


async def test_a_port_where_nothing_listens_is_a_failure(standin):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{unused.getsockname()[1]}"
        async with standin.sources(deepboner_pubmed_url=url) as sources:
            failures = {logged.source: logged.failure for logged in await sources.check()}

    assert failures == dict.fromkeys(SERVICES) | {"pubmed": "could not connect"}


async def test_a_blip_that_hits_every_query_loses_none(standin):
    standin.fail("clinicaltrials", 502, times=len(QUERIES))
    standin.latency = 0.5
    async with standin.sources(deepboner_sources="clinicaltrials") as sources:
        found = await sources.search(QUERIES, set())

    assert [logged.failure for logged in found.searches] == [None] * len(QUERIES)


async def test_a_failure_is_not_cached_and_the_next_step_tries_again(standin):
    standin.fail("pubmed", 500)
    async with standin.sources(deepboner_sources="pubmed") as sources:
        down = await sources.session().fetch(["pmid:99000001"])
        standin.restore()
        up = await sources.session().fetch(["pmid:99000001"])

    assert down.searches[0].failure == "server error (HTTP 500)"
    assert len(up.records) == 1


async def test_retry_after_is_waited_out(standin, search):
    standin.respond("clinicaltrials", "", status=429, headers={"Retry-After": "0.3"}, times=1)

    assert (await search("clinicaltrials")).records
    assert standin.requests[1].time - standin.requests[0].time >= 0.3


@pytest.mark.parametrize("wait", ["3600", "Fri, 01 Jan 2100 00:00:00 GMT"])
async def test_a_long_retry_after_fails_at_once_and_is_respected_by_later_steps(standin, wait):
    standin.respond("pubmed", "", status=429, headers={"Retry-After": wait})
    async with standin.sources(deepboner_sources="pubmed") as sources:
        [first], [second] = await sources.check(), await sources.check()

    assert "429" in first.failure
    assert "pause" in second.failure
    assert len(standin.requests) == 1


@pytest.mark.parametrize("fault", ["endless", "bomb"])
async def test_a_huge_answer_is_refused_within_fixed_memory(standin, search, fault):
    standin.fail("pubmed", fault)
    tracemalloc.start()
    try:
        [logged] = (await search("pubmed")).searches
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()

    assert "too large" in logged.failure
    assert peak < 3 * MAX_BYTES


@pytest.mark.parametrize(
    "body", [b"[" * 100_000, b"[],{}," * 600_000, b"null", b'{"studies": 3}', b""], ids=lambda body: body[:12]
)
async def test_a_senseless_answer_is_a_failure(standin, search, body):
    standin.respond("clinicaltrials", body)

    assert (await search("clinicaltrials")).searches[0].failure


async def test_a_compressed_answer_is_read(standin, search):
    standin.respond("clinicaltrials", gzip.compress(NO_STUDIES), headers={"Content-Encoding": "gzip"})

    assert (await search("clinicaltrials")).searches[0].hits == 0


async def test_half_a_surrogate_pair_does_not_spoil_a_record(standin, search):
    standin.corpus.trial("NCT99000002")["protocolSection"]["identificationModule"]["briefTitle"] = "β \ud83d"

    assert (await search("clinicaltrials", drug="naltrexone")).records[0].title == "β ?"


async def test_a_redirect_is_not_followed(standin, search):
    standin.respond("pubmed", "", status=307, headers={"Location": f"{standin.url}/web"})

    assert "moved" in (await search("pubmed")).searches[0].failure
    assert standin.asked("web") == []


@pytest.mark.parametrize("status", [None, 403, 500])
async def test_keys_and_questions_reach_no_log_address_or_cache(standin, caplog, status):
    caplog.set_level(logging.DEBUG)
    keys = dict.fromkeys(["ncbi_api_key", "openfda_api_key", "brave_api_key"], "s3cr3t")
    if status:
        standin.respond(None, '{"error": "bad key s3cr3t"}', status=status)
    cache = MemoryCache()
    async with standin.sources(cache=cache, **keys) as sources:
        searches = await whole_step(sources) + (await sources.drug_facts(["pregabalin"])).searches

    assert (
        "s3cr3t"
        not in f"{caplog.text} {searches} {vars(cache)} {[request.url for request in standin.requests]}"
    )
    assert "fibromyalgia" not in caplog.text
    assert standin.asked("pubmed")[0].params["api_key"] == "s3cr3t"
    assert (
        standin.asked("openfda")[0].headers["Authorization"].endswith(base64.b64encode(b"s3cr3t:").decode())
    )
    assert status != 403 or "OPENFDA_API_KEY" in searches[-1].failure


async def test_sessions_share_one_rate(standin):
    async with standin.sources(deepboner_sources="pubmed", deepboner_source_rates="pubmed=20") as sources:
        started = time.monotonic()
        await asyncio.gather(*(sources.session().search([query], set()) for query in QUERIES))

    slots = (started + 0.05 * number for number in itertools.count())
    assert len(standin.requests) >= len(QUERIES)
    assert all(request.time >= slot for request, slot in zip(standin.requests, slots, strict=False))
