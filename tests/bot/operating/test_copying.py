import os
from pathlib import Path

import pytest

from deepboner.bot.operating.copying import back_up, copy_installation
from deepboner.bot.platform import Delayed
from deepboner.bot.settings import Settings, parse_database_url
from deepboner.bot.store.errors import DatabaseError
from tests.standins.memory import until


async def test_a_backup_of_a_running_bot_goes_on_without_doubling(
    each_database, counting, running, chat, tmp_path
):
    counting.hold("a", 3)
    chat.faults.extend([None, Delayed("timed out", retry_after=3600)])
    async with running() as bot:
        thread = await chat.mention("a")
        await until(lambda: ("a", 3) in counting.steps)
        await back_up(bot.services.settings.database, tmp_path / "backup")
        with pytest.raises(DatabaseError, match="exists already"):
            await back_up(bot.services.settings.database, tmp_path / "backup")
    counting.release("a", 3)
    async with running(database_url="sqlite:///backup") as bot:
        await bot.settled()
    assert chat.texts(thread) == ["a", "1", "2", "3"]


async def test_a_copy_takes_up_unfinished_sessions_and_new_ones(each_database, counting, running, chat):
    old, new = "sqlite:///old", os.environ.get("DATABASE_URL", "sqlite:///new")
    move = (parse_database_url(old), parse_database_url(new), Settings().deepboner_home)
    counting.hold("b", 2)
    async with running(database_url=old) as bot:
        await chat.wait_for(await chat.mention("a"), "3")
        thread = await chat.mention("b")
        await until(lambda: ("b", 2) in counting.steps)
        with pytest.raises(DatabaseError, match="still running"):
            await copy_installation(*move)
    assert await copy_installation(*move) == 2
    with pytest.raises(DatabaseError, match="already holds"):
        await copy_installation(*move)
    counting.release("b", 2)
    async with running(database_url=new) as bot:
        await chat.mention("c")
        await bot.settled()
        assert [session.title for session in await bot.services.sessions.find()] == ["c", "b", "a"]
    assert chat.texts(thread) == ["b", "1", "2", "3"]


async def test_a_mistyped_home_is_not_backed_up_as_an_empty_database():
    with pytest.raises(DatabaseError, match="no database at"):
        await back_up(Settings().database, Path("backup"))
