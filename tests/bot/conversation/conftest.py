import pytest

from deepboner.research.engine import Engine
from tests.bot.conversation.talking import Thread
from tests.standins.finished import finished_state


@pytest.fixture
async def thread(bot, chat):
    """Alice's finished session on fibromyalgia."""
    state = finished_state()
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Engine, "start", lambda *_, **__: state)
        return await Thread.ask(bot, chat)
