import pytest

from deepboner.bot.settings import Settings
from deepboner.bot.store.database import open_database


@pytest.fixture
async def database(each_database):
    async with open_database(Settings().database) as database:
        yield database
