import json
import logging
import socket

import httpx
import pytest
import sqlalchemy as sa

from deepboner.bot.local import open_local_bot
from deepboner.bot.operating.housekeeping import keep_house
from deepboner.bot.operating.logs import JsonLines, about_session
from deepboner.bot.operating.metrics import open_metrics
from deepboner.bot.settings import Settings
from deepboner.bot.store.deleting import Selection
from deepboner.bot.store.processes import open_process
from deepboner.bot.store.tables import checkpoints, processes
from tests.standins.memory import MemoryPlatform, until


async def _titles(bot):
    return [session.title for session in await bot.services.sessions.find()]


async def test_sessions_are_deleted_by_user_and_by_age(each_database, counting, running, chat, clock):
    async with running(deepboner_keep_days=30) as bot:
        for name, days in (("alice", 0), ("bob", 20), ("carol", 20)):
            clock.move(days=days)
            await chat.mention(name, by=name)
            await bot.settled()
        await keep_house(bot.services)
        assert await _titles(bot) == ["carol", "bob"]
        assert await Selection(bot.services.database, person="Carol").delete() == 1
        assert await _titles(bot) == ["bob"]
        assert len(await bot.services.database.rows(sa.select(checkpoints))) == 1


async def test_a_closed_terminal_leaves_a_session_that_is_not_busy(each_database, counting, sources):
    terminal = MemoryPlatform("terminal")
    counting.hold("a")
    async with open_local_bot(Settings(), terminal) as first:
        thread = await terminal.mention("a")
        await until(lambda: counting.steps)
        await keep_house(first.services)
        assert (await first.services.sessions.at(thread)).busy
    async with open_local_bot(Settings(), terminal) as second:
        assert not (await second.services.sessions.at(thread)).busy


async def test_a_silent_process_on_another_machine_loses_its_station(each_database, bot, tmp_path):
    database = bot.services.database
    async with (
        open_process(database, tmp_path / "a", 1) as one,
        open_process(database, tmp_path / "b", 1) as two,
    ):
        assert await one.claim("slack") and one.id in await two.survivors() and not await two.claim("slack")
        await database.execute(sa.update(processes).where(processes.c.id == one.id).values(seen=0))
        assert one.id not in await two.survivors() and await two.claim("slack")
        await one.beat()
        assert not await one.claim("slack")


async def test_health_and_metrics_show_counts_on_loopback(each_database, counting, running, chat):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    async with running(deepboner_metrics_port=port) as bot, open_metrics(bot.services):
        await chat.mention("zebrafish")
        await bot.settled()
        async with httpx.AsyncClient(base_url=f"http://127.0.0.1:{port}", timeout=60) as http:
            assert (await http.get("/health")).json() == {"ok": True}
            metrics = (await http.get("/metrics")).text
    assert 'deepboner_sessions{status="idle"} 1.0' in metrics and "zebrafish" not in metrics


async def test_logs_name_the_session_and_hold_no_question_or_key(each_database, bot, caplog):
    caplog.handler.setFormatter(JsonLines(Settings(ncbi_api_key="key-123456").without_secrets))
    log, question = logging.getLogger("deepboner.bot.anything"), "zebra" + "fish"
    with about_session("abc"):
        with pytest.raises(sa.exc.IntegrityError) as raised:
            await bot.services.database.execute(sa.insert(checkpoints).values(session_id=question, state=b""))
        log.error("Failed.", exc_info=ExceptionGroup(question, [raised.value, ValueError(question)]))
        log.warning("Refused: %s", "key-123456")
        logging.getLogger("slack_bolt").warning(f"Unhandled request: {question}")
    entries = [json.loads(line) for line in caplog.text.splitlines()]
    assert [entry["session"] for entry in entries] == ["abc"] * 3
    assert "IntegrityError" in caplog.text and "test_upkeep.py" in caplog.text
    assert question not in caplog.text and "key-123456" not in caplog.text
