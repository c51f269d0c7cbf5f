from contextlib import AsyncExitStack

import pytest

from tests.adapters.chat.desk import Connected, RecordingDesk
from tests.standins.discord import DiscordStandIn
from tests.standins.slack import SlackStandIn


@pytest.fixture(params=[SlackStandIn, DiscordStandIn], ids=["slack", "discord"])
async def chat(request):
    async with request.param() as standin:
        yield standin
    assert standin.pings == standin.unfurls == standin.violations == []


@pytest.fixture
async def connect(chat):
    """Start an adapter against the stand-in. Call it again for a restart."""
    async with AsyncExitStack() as stack:

        async def start(desk=None, platform=None, **options):
            bot = Connected(chat, desk or RecordingDesk(), platform, options)
            stack.push_async_callback(bot.platform.stop)
            await bot.platform.start(bot.desk)
            await chat.connected()
            return bot

        yield start


@pytest.fixture
async def bot(connect):
    return await connect()
