import pytest

from deepboner.research.plan import Concept, Query
from deepboner.research.sources import service
from tests.standins.sources.server import StandIn


@pytest.fixture(autouse=True)
def short_backoff(monkeypatch):
    monkeypatch.setattr(service, "_BACKOFF", (0.01, 0.01))


@pytest.fixture
def standin():
    with StandIn() as standin:
        yield standin


@pytest.fixture
def search(standin):
    """Search one source, by default for fibromyalgia. Concepts are given by name."""

    async def search(source, condition="fibromyalgia", drug=None, **fields):
        query = Query(
            condition=condition and Concept(name=condition), drug=drug and Concept(name=drug), **fields
        )
        async with standin.sources(deepboner_sources=source) as sources:
            return await sources.search([query], set())

    return search


@pytest.fixture
def recorded(data):
    return lambda name: (data / "responses" / name).read_bytes()
