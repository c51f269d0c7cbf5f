import secrets
from contextlib import AsyncExitStack, asynccontextmanager

import httpx
import pytest
from lxml import html

from deepboner.adapters.web.server import open_site
from deepboner.bot.settings import Settings
from tests.standins.memory import until
from tests.standins.sources.server import StandIn


class Visitor:
    """One browser, doing over HTTP what the page's script does."""

    def __init__(self, client):
        self.client = client
        self.thread = secrets.token_hex(8)
        self._seen = 0

    async def sign_in(self, password):
        return await self.client.post("/", data={"password": password})

    async def attach(self, name, content):
        return (await self.client.post("/gradio_api/upload", files={"files": (name, content)})).json()[0]

    async def send(self, text, **more):
        return await self.client.post(f"/threads/{self.thread}", json={"text": text, **more})

    async def news(self):
        return (await self.client.get(f"/threads/{self.thread}", params={"after": self._seen})).json()

    async def replies(self):
        """Those that are new, once the thread is at rest, as one element."""

        async def at_rest():
            news = await self.news()
            return not news["working"] and news

        posts = (await until(at_rest, "the thread to rest"))["posts"]
        self._seen = posts[-1]["number"] if posts else self._seen
        return html.fragment_fromstring("".join(post["html"] for post in posts), create_parent=True)

    async def say(self, text, **more):
        (await self.send(text, **more)).raise_for_status()
        return await self.replies()


@pytest.fixture
def sources():
    with StandIn() as standin:
        yield standin


@pytest.fixture
def running(sources, monkeypatch):
    """Runs the site, and gives a function that brings a new visitor. A second use is a restart."""
    for name, value in sources.env.items():
        monkeypatch.setenv(name, value)
    # The site sets these for its process. Naming them here has them put back afterwards.
    monkeypatch.setenv("GRADIO_TEMP_DIR", "")
    monkeypatch.setenv("GRADIO_ANALYTICS_ENABLED", "True")

    @asynccontextmanager
    async def run(**settings):
        async with open_site(Settings(**settings)) as (site, bot), AsyncExitStack() as clients:
            bot.services.report_files = ("md",)

            async def arrive(cookies=None):
                transport = httpx.ASGITransport(site)
                client = httpx.AsyncClient(transport=transport, base_url="http://127.0.0.1", cookies=cookies)
                await clients.enter_async_context(client)
                await client.get("/")
                return Visitor(client)

            yield arrive

    return run
