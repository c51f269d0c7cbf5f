import pytest

from deepboner.bot.local import open_local_bot
from deepboner.bot.settings import Settings
from tests.standins.clock import MovableClock
from tests.standins.counting import Counting
from tests.standins.memory import MemoryPlatform
from tests.standins.postgres import fresh_database
from tests.standins.sources.server import StandIn


@pytest.fixture
def sources(monkeypatch):
    """The sources' stand-in, with its invented fibromyalgia corpus. Settings point at it."""
    with StandIn() as standin:
        for name, value in standin.env.items():
            monkeypatch.setenv(name, value)
        yield standin


@pytest.fixture(params=["sqlite", pytest.param("postgres", marks=pytest.mark.postgres)])
def each_database(request, monkeypatch):
    if request.param == "sqlite":
        yield
        return
    with fresh_database() as url:
        monkeypatch.setenv("DATABASE_URL", url)
        yield


@pytest.fixture
def chat():
    return MemoryPlatform()


@pytest.fixture
def clock():
    return MovableClock()


@pytest.fixture
def running(sources, chat, clock):
    """`async with running(**settings) as bot:`. A second use is a restart on the same database."""

    def start(*, files=("md",), **settings):
        return open_local_bot(
            Settings(**settings), chat, clock=clock, limited=True, lasting=True, report_files=files
        )

    return start


@pytest.fixture
async def bot(running):
    async with running() as bot:
        yield bot


@pytest.fixture
def counting(monkeypatch):
    return Counting(monkeypatch)
