"""`deepboner serve` and `worker` as real processes, through the real Slack and Discord libraries."""

import asyncio
import itertools
import json
import os
import shutil
import signal
import sqlite3
import sys
from collections import Counter
from contextlib import closing
from pathlib import Path

import pytest

import deepboner
from benchmarks.serving import kills
from tests.standins.deployment import Deployment
from tests.standins.discord import DiscordStandIn
from tests.standins.memory import until
from tests.standins.model import ModelServer
from tests.standins.slack import SlackStandIn
from tests.standins.sources.corpus import Corpus
from tests.standins.sources.server import StandIn

QUESTION = "What existing drugs might help treat fibromyalgia?"


@pytest.fixture
async def slack():
    async with SlackStandIn() as standin:
        yield standin


@pytest.fixture
async def discord():
    async with DiscordStandIn() as standin:
        yield standin


@pytest.fixture
async def site(tmp_path, sources, slack):
    """For PostgreSQL too, name `each_database` before this fixture."""
    async with Deployment(tmp_path, sources.env, slack.env) as deployment:
        deployment.env["DATABASE_URL"] = os.environ.get("DATABASE_URL", "")
        yield deployment


async def _ask(chat):
    return await chat.thread_of(await chat.mention(QUESTION))


async def _report(chat, thread):
    """Wait for the end, and check that the thread holds each part once and in order."""
    await chat.wait_for(thread, lambda message: message.files, patience=120)
    messages = chat.messages(thread)
    assert len({message.text for message in messages}) == len(messages)
    assert QUESTION in messages[0].text and any("Round 1" in message.text for message in messages)
    assert "not medical advice" in messages[-2].text
    assert {".md", ".pdf"} <= {Path(name).suffix for name in messages[-1].files}
    assert chat.violations == chat.pings == []
    return messages[-2]


@pytest.mark.slow
async def test_both_platforms_get_a_report_and_a_follow_up_after_a_restart(site, slack, discord):
    site.env |= discord.env
    serve = await site.start("serve")
    threads = {chat: await _ask(chat) for chat in (slack, discord)}
    for chat, thread in threads.items():
        assert "amitriptyline" in (await _report(chat, thread)).text
    assert await serve.end() == 0
    assert "fibromyalgia" not in serve.log and site.env["SLACK_BOT_TOKEN"] not in serve.log
    assert {entry["level"] for entry in serve.entries()} == {"info"}
    assert len({entry.get("session") for entry in serve.entries()} - {None}) == 2

    asked = {
        chat: await chat.reply(thread, "what about duloxetine?", by="bob") for chat, thread in threads.items()
    }
    await site.start("serve")
    for chat, thread in threads.items():
        answer = await chat.wait_for(thread, lambda message: message.links, after=asked[chat])
        assert any("99000004" in url for _, url in answer.links)


@pytest.mark.data
async def test_fibromyalgia_on_the_real_abstracts(data, tmp_path, slack, discord):
    with StandIn(Corpus.from_data(data)) as sources:
        async with Deployment(tmp_path, sources.env, slack.env, discord.env) as site:
            await site.start("serve")
            for chat in (slack, discord):
                await _report(chat, thread := await _ask(chat))
                markdown = next(file for name, file in chat.files(thread).items() if name.endswith(".md"))
                assert b"pregabalin" in markdown.lower() and b"amitriptyline" in markdown.lower()
            status, out, _ = await site.run("ask", QUESTION, "--json")
    assert status == 0
    assert {"pregabalin", "amitriptyline"} <= {c["drug"] for c in json.loads(out)["candidates"][:10]}


@pytest.mark.slow
async def test_a_bad_token_fails_at_start_and_says_what_to_do(site):
    status, _, err = await site.run("serve", SLACK_BOT_TOKEN="xoxb-wrong")
    assert status == 2 and "SLACK_BOT_TOKEN" in err and "xoxb-wrong" not in err


@pytest.mark.slow
async def test_a_kill_repeats_no_finished_search_or_model_call(each_database, site, slack, sources):
    with ModelServer() as model:
        site.env |= model.environment("openai-chat")
        serve = await site.start("serve")
        sources.fail("openfda", "hang")
        thread = await _ask(slack)
        await until(lambda: sources.asked("openfda"))
        # Whatever else was asked beside it has to be answered and stored, which shows only as quiet.
        await _quiet(slack, lambda: len(sources.requests) + len(model.calls))
        await serve.kill()
        sources.restore()
        await site.start("serve")
        await _report(slack, thread)
        searches = Counter(json.dumps(request.params) for request in sources.asked("pubmed"))
        calls = Counter(json.dumps(call.body) for call in model.calls if call.task != "probe")
    assert set(searches.values()) == set(calls.values()) == {1}


async def _quiet(slack, activity):
    """A process that has answered a command three times with no news between has caught up, however slow."""
    before, calm, people = None, 0, itertools.count()
    while calm < 3:
        person = f"prober{next(people)}"
        await slack.command("help", by=person)
        await slack.wait_for_whisper(person)
        await asyncio.sleep(0.5)
        before, calm = activity(), calm + 1 if activity() == before else 0


@pytest.mark.slow
@pytest.mark.parametrize("how", [signal.SIGTERM, signal.SIGKILL])
async def test_a_session_finishes_under_the_next_version(each_database, site, slack, sources, tmp_path, how):
    old = await site.start("serve")
    sources.fail("pubmed", "hang")
    thread = await _ask(slack)
    await until(lambda: sources.asked("pubmed"))
    await old.end(how)
    assert how == signal.SIGKILL or (old.status == 0 and "Ended" in old.log)
    sources.restore()
    new = await site.start("serve", PYTHONPATH=_next_version(tmp_path / "next"))
    await _report(slack, thread)
    assert await new.end() == 0
    status, _, err = await site.run("worker")
    assert status == 2 and "newer DeepBoner" in err


def _next_version(folder):
    """A copy of the package with a changed workflow, a new field in the state and a new migration."""
    package = shutil.copytree(Path(deepboner.__file__).parent, folder / "deepboner")
    for name, line, added in [
        (
            "bot/running/workflows.py",
            "def session(session_id: str, run: int) -> None:\n",
            " " * 12 + "int(run)\n",
        ),
        ("research/state.py", "class State(BaseModel):\n", "    added: int = 0\n"),
    ]:
        text = (package / name).read_text()
        assert line in text
        (package / name).write_text(text.replace(line, line + added))
    versions = package / "bot/store/migrations/versions"
    latest = max(path.name[:4] for path in versions.glob("[0-9]*.py"))
    (versions / "9000_next.py").write_text(
        f"import sqlalchemy as sa\nfrom alembic import op\nrevision, down_revision = '9000', '{latest}'\n"
        "def upgrade():\n    op.add_column('sessions', sa.Column('added', sa.Integer))\n"
    )
    return folder


@pytest.mark.slow
async def test_a_second_serve_and_an_ask_double_nothing(each_database, site, slack):
    first = await site.start("serve")
    second = await site.start("serve")
    assert "stands by" in second.log and slack.connections == 1
    thread, (status, out, _) = await asyncio.gather(
        _ask(slack), site.run("ask", "Does colchicine help gout?")
    )
    await _report(slack, thread)
    assert status == 0 and "colchicine" in out.lower() and not any("gout" in m.text for m in slack.log)
    await first.kill()
    await _report(slack, await _ask(slack))


@pytest.mark.slow
@pytest.mark.postgres
@pytest.mark.parametrize("each_database", ["postgres"], indirect=True)
async def test_a_dead_workers_session_is_taken_over_from_another_machine(each_database, site, slack, sources):
    await site.start("serve", "--no-sessions")
    # With a home of its own, its death shows only as silence.
    doomed = await site.start("worker", DEEPBONER_HOME=site.folder / "elsewhere")
    sources.fail("pubmed", "hang")
    thread = await _ask(slack)
    await until(lambda: sources.asked("pubmed"))
    await doomed.kill()
    sources.restore()
    await site.start("worker")
    await _report(slack, thread)


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="It limits the size of another process's files.")
async def test_a_full_disk_is_named_and_the_work_goes_on_once_there_is_room(site, slack, sources):
    import resource

    serve = await site.start("serve")
    sources.fail("pubmed", "hang")
    thread = await _ask(slack)
    await until(lambda: sources.asked("pubmed"))
    room = resource.prlimit(serve.pid, resource.RLIMIT_FSIZE)
    # The database's log is already longer than this, and the process's own log is far shorter.
    resource.prlimit(serve.pid, resource.RLIMIT_FSIZE, (100_000, room[1]))
    unstored = await slack.mention(QUESTION, by="bob")
    await serve.logged("not acknowledged")
    assert "is full" in serve.log and unstored.ack_seconds is None
    resource.prlimit(serve.pid, resource.RLIMIT_FSIZE, room)
    sources.restore()
    await slack.redeliver(unstored)
    await _report(slack, thread)
    await _report(slack, await slack.thread_of(unstored))
    assert await serve.end() == 0
    with closing(sqlite3.connect(site.folder / "home" / "deepboner.sqlite")) as database:
        assert database.execute("PRAGMA integrity_check").fetchall() == [("ok",)]


@pytest.mark.slow
@pytest.mark.timeout(600)
@pytest.mark.parametrize("database", ["sqlite", pytest.param("postgres", marks=pytest.mark.postgres)])
async def test_random_kills_lose_and_double_nothing(database):
    server = os.environ["DEEPBONER_TEST_POSTGRES"] if database == "postgres" else None
    tally = await kills.run(4, seed=1, postgres=server)
    assert tally.sessions and (tally.lost, tally.doubled, tally.out_of_order) == ([], 0, 0)
