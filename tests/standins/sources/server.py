"""The server, with its request log and its switches for latency and faults."""

import asyncio
import random
import threading
import time
import zlib
from dataclasses import asdict, dataclass, field
from functools import cache, partial

from aiohttp import web

from deepboner.research.cache import MemoryCache
from deepboner.research.sources.options import SERVICES, SOURCES, SourceOptions
from deepboner.research.sources.pace import MemoryPace
from deepboner.research.sources.sources import open_sources
from tests.standins.sources import literature, openfda, opentargets, registry
from tests.standins.sources.invented import invented_corpus

FAULTS = ("refuse", "hang", "endless", "trickle", "bomb", "garbage")


@dataclass
class Request:
    time: float
    """By `time.monotonic`."""
    source: str
    path: str
    params: dict
    """From the address and the body together."""
    url: str
    headers: dict


@dataclass
class _Rule:
    source: str | None
    path: str
    times: int | None
    how: str | None = None
    response: dict = field(default_factory=dict)


class StandIn:
    """Runs in a thread of its own, so one `with` serves async tests, plain ones and subprocesses."""

    def __init__(self, corpus=None, *, latency=0.0, real_rates=False, fault_rate=0.0, port=0):
        self.corpus = corpus or invented_corpus()
        self.latency = latency
        self.fault_rate = fault_rate
        """The share of requests that fail at random."""
        self.schema = opentargets.SCHEMA
        self.requests = []
        self._real_rates = real_rates
        self._port = port
        self._rules = []
        self._random = random.Random(0)

    def __enter__(self):
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, daemon=True)
        self._thread.start()
        asyncio.run_coroutine_threadsafe(self._start(), self._loop).result()
        return self

    def __exit__(self, *_):
        asyncio.run_coroutine_threadsafe(self._runner.cleanup(), self._loop).result()
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()

    @property
    def url(self):
        return f"http://127.0.0.1:{self._runner.addresses[0][1]}"

    @property
    def env(self):
        env = {f"DEEPBONER_{name.upper()}_URL": f"{self.url}/{name}" for name in SERVICES}
        env["DEEPBONER_SOURCES"] = ",".join(SOURCES)
        if not self._real_rates:
            env["DEEPBONER_SOURCE_RATES"] = ",".join(f"{name}=1000" for name in SERVICES)
            env["DEEPBONER_OPENFDA_DAILY_LIMIT"] = "1000000"
        return env

    def options(self, **settings):
        return SourceOptions(**{name.lower(): value for name, value in self.env.items()} | settings)

    def sources(self, *, cache=None, pace=None, **settings):
        """`async with standin.sources() as sources`: the real client, aimed at this server."""
        return open_sources(self.options(**settings), cache=cache or MemoryCache(), pace=pace or MemoryPace())

    def asked(self, source, path=""):
        return [request for request in self.requests if request.source == source and path in request.path]

    def fail(self, source=None, how=503, *, path="", times=None):
        """`how` is a status or one of FAULTS, and no `source` means all. `restore` ends a "hang"."""
        if how in FAULTS:
            self._rules.append(_Rule(source, path, times, how))
        else:
            self.respond(source, b"", status=int(how), path=path, times=times)

    def respond(self, source, body, *, status=200, headers=None, path="", times=None):
        """Send this body in place of the corpus's answer."""
        body = body.encode() if isinstance(body, str) else body
        self._rules.append(
            _Rule(source, path, times, response={"body": body, "status": status, "headers": headers})
        )

    def restore(self):
        self._rules = []

    async def _start(self):
        app = web.Application()
        for method, path, answer in [
            ("*", "/pubmed/esearch.fcgi", literature.esearch),
            ("*", "/pubmed/efetch.fcgi", literature.efetch),
            ("GET", "/clinicaltrials/studies", registry.studies),
            ("GET", "/europepmc/search", literature.europepmc_search),
            ("GET", "/europepmc/{pmcid}/fullTextXML", literature.full_text),
            ("GET", "/openfda/{endpoint:drugsfda|label|event}.json", openfda.drug),
            ("POST", "/opentargets", lambda corpus, params: opentargets.answer(corpus, params, self.schema)),
            ("GET", "/web", _brave),
        ]:
            app.router.add_route(method, path, partial(self._handle, answer))
        app.router.add_get("/requests", self._log)
        self._runner = web.AppRunner(app, access_log=None, handler_cancellation=True, shutdown_timeout=0.05)
        await self._runner.setup()
        await web.TCPSite(self._runner, "127.0.0.1", self._port, backlog=1024).start()

    async def _log(self, _):
        return web.json_response([asdict(request) for request in self.requests])

    async def _handle(self, answer, request):
        arrived, source = time.monotonic(), request.path.split("/")[1]
        body = await request.json() if request.content_type == "application/json" else await request.post()
        params = {**request.query, **body, **request.match_info}
        self.requests.append(
            Request(arrived, source, request.path, params, request.path_qs, dict(request.headers))
        )
        rule = self._rule_for(source, request.path)
        while rule and rule.how == "hang" and rule in self._rules:  # noqa: ASYNC110 - changed by another thread
            await asyncio.sleep(0.02)
        if rule and rule.how not in (None, "hang"):
            return await _misbehave(request, rule.how)
        response = web.Response(**rule.response) if rule and rule.response else answer(self.corpus, params)
        await asyncio.sleep(arrived + self.latency - time.monotonic())
        return response

    def _rule_for(self, source, path):
        for rule in self._rules:
            if rule.source in (None, source) and rule.path in path and rule.times != 0:
                rule.times = rule.times and rule.times - 1
                return rule
        if self._random.random() < self.fault_rate:
            return _Rule(source, path, 1, self._random.choice(["refuse", "garbage", None]), {"status": 503})
        return None


async def _misbehave(request, how):
    if how == "refuse":
        request.transport.abort()
        return web.Response()
    if how == "garbage":
        return web.Response(text="<html><body>Back soon<br></body>", content_type="text/html")
    if how == "bomb":
        return web.Response(body=_bomb(), headers={"Content-Encoding": "gzip"})
    response = web.StreamResponse()
    await response.prepare(request)
    try:
        while True:
            await response.write(b" " * (2**16 if how == "endless" else 1))
            await asyncio.sleep(0 if how == "endless" else 0.01)
    except ConnectionError:
        return response


@cache
def _bomb():
    """A gigabyte of spaces in a megabyte. After a full flush, a compressed block can simply be repeated."""
    packer = zlib.compressobj(wbits=31)
    first, block = (packer.compress(b" " * 2**20) + packer.flush(zlib.Z_FULL_FLUSH) for _ in range(2))
    return first + block * 1023


def _brave(corpus, params):
    if len(params["q"]) > 400 or len(params["q"].split()) > 50 or int(params.get("count", 20)) > 20:
        return web.json_response({"type": "ErrorResponse", "error": {"code": "VALIDATION"}}, status=422)
    first = params["q"].lower().split()[0]
    hits = [page for page in corpus.pages if first in f"{page['title']} {page['description']}".lower()]
    return web.json_response({"type": "search", **({"web": {"results": hits}} if hits else {})})
