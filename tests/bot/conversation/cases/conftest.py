import pytest

from deepboner.bot import services
from deepboner.research.genetics.on_demand import Genetics
from tests.standins.hpo import hpo_home
from tests.standins.patient import IDS


@pytest.fixture(scope="session")
def genetics():
    return Genetics(hpo_home())


@pytest.fixture(autouse=True)
def one_geneticist(monkeypatch, genetics):
    """Each bot would otherwise load HPO for itself."""
    monkeypatch.setattr(services, "Genetics", lambda _home: genetics)


@pytest.fixture
def say(bot, chat):
    """Send a message, and return all the text that answers it."""

    async def send(text, where, **fields):
        posts, whispers = len(chat.posts), len(chat.whispers)
        await chat.send(text, where, **fields)
        await bot.settled()
        said = [post.text for post in chat.posts[posts:]] + [text for _, text in chat.whispers[whispers:]]
        return "\n".join(said)

    return send


@pytest.fixture
async def case(bot, chat):
    thread = await chat.mention(IDS)
    await bot.settled()
    return thread
