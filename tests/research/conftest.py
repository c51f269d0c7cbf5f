import pytest

from deepboner.research.engine import Engine
from tests.standins.sources.server import StandIn


@pytest.fixture
def services():
    """The sources' stand-in, with its invented fibromyalgia corpus."""
    with StandIn() as standin:
        yield standin


@pytest.fixture
async def engine(services):
    async with services.sources() as sources:
        yield Engine(sources)
