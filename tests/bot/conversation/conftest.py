import pytest

from tests.bot.conversation.talking import Thread


@pytest.fixture
async def thread(bot, chat):
    """Alice's finished session on fibromyalgia."""
    return await Thread.ask(bot, chat)
