"""Each test looks for the patient in everything that the bot stored, logged, sent or posted."""

import logging
import zlib

import pytest
import sqlalchemy as sa

from deepboner.bot.store.tables import checkpoints
from tests.standins.model import ModelServer
from tests.standins.model_scripts import good_model
from tests.standins.patient import DESCRIPTION, FILES, IDS, KEPT_VARIANT, PERSONAL, found_in

REASONING = "MECP2 is linked to Hand apraxia, which is seen in Rett syndrome."


def script(call):
    if call.task == "phenotypes":
        terms = call.prompt["terms"].items()
        return {"terms": [{"id": id, "present": True, "words": name} for id, name in terms]}
    if call.task == "genes":
        return {"genes": [{"gene": "MECP2", "hpo_ids": ["HP:0032588"], "reasoning": REASONING}]}
    return good_model(call)


@pytest.fixture
def model(monkeypatch):
    with ModelServer(script) as server:
        for name, value in server.environment().items():
            monkeypatch.setenv(name, value)
        yield server


@pytest.fixture(autouse=True)
def every_log_line(caplog):
    caplog.set_level(logging.DEBUG, logger="deepboner")


async def stored(bot):
    """Every file in the home folder, the write-ahead log among them, and the checkpoints unpacked."""
    files = [path for path in bot.services.settings.deepboner_home.rglob("*") if path.is_file()]
    assert any(path.name.endswith("-wal") for path in files)
    rows = await bot.services.database.rows(sa.select(checkpoints.c.state))
    return b"".join([*(path.read_bytes() for path in files), *(zlib.decompress(row.state) for row in rows)])


def posted(chat):
    return [chat.titles, chat.whispers, [post.reply for post in chat.posts]]


async def test_a_patient_goes_nowhere(running, chat, sources, model, caplog):
    async with running() as bot:
        bot.services.roles.caller.hosted = True
        thread = await chat.mention(f"{DESCRIPTION} Which genes?", files=FILES)
        await bot.settled()
        assert "MECP2 leads on findings and variants" in chat.cards(thread)[0]
        assert found_in(await stored(bot)) == []
        await chat.send("Zofia Quarrington also has scoliosis", thread, mentions_bot=True)
        await chat.send("the beekeeping parents are coming on Friday", thread, by="bob")
        await chat.send("export json", thread)
        await chat.press(thread, "Treatments")
        await chat.command("history")
        await bot.settled()
        assert "added Scoliosis" in "".join(chat.texts(thread))
        assert found_in(await stored(bot)) == found_in(posted(chat)) == []
    sent = [sources.requests, [call.body for call in model.calls], caplog.text]
    assert all("rett" in repr(each).lower() for each in sent[:2]) and caplog.text
    assert found_in(sent, (*PERSONAL, KEPT_VARIANT)) == []


async def test_a_refused_description_is_wiped_too(running, chat):
    async with running(deepboner_user_daily_limit=1) as bot:
        await chat.mention(IDS)
        await bot.settled()
        for text in (f"genes {DESCRIPTION}", f"{DESCRIPTION} What drugs might help?"):
            await chat.mention(text)
            await bot.settled()
            assert "daily limit" in chat.posts[-1].text
            assert found_in(await stored(bot)) == []


async def test_the_operator_can_let_a_hosted_model_read_descriptions(running, chat, model):
    async with running(deepboner_send_patients_to_model=True) as bot:
        bot.services.roles.caller.hosted = True
        thread = await chat.mention(f"genes {DESCRIPTION}", files=FILES)
        await bot.settled()
        await chat.send("why MECP2?", thread)
        await bot.settled()
        assert found_in(await stored(bot)) == []
    assert f"{REASONING} (Worded by a model.)" in chat.texts(thread)[-1]
    sent = [call.body for call in model.calls]
    assert found_in(sent, ("beekeeping", "kid-17", KEPT_VARIANT, ".vcf")) == ["beekeeping"]


async def test_one_budget_covers_a_case_and_all_its_edits(running, chat, model):
    async with running(deepboner_token_budget=6000) as bot:
        thread = await chat.mention(IDS)
        await bot.settled()
        for edit in ("add ataxia", "remove ataxia") * 4:
            await chat.send(edit, thread)
        await bot.settled()
    assert 0 < model.tokens <= 6000
    assert "MECP2 ranks first" in chat.cards(thread)[-1] and "budget" in chat.cards(thread)[-1]


async def test_a_research_question_and_its_follow_ups_leave_the_patient_out(
    running, chat, sources, model, caplog
):
    question = "my patient zofia quarrington (dob 14/02/2019, mrn 7731904) has fibromyalgia. What drugs help?"
    async with running(files=("md", "json")) as bot:
        bot.services.roles.caller.hosted = True
        thread = await chat.mention(question)
        await bot.settled()
        for text in (
            "Is pregabalin safe for Zofia Quarrington, MRN 7731904?",
            "what about beekeeping, which my patient zofia does?",
        ):
            await chat.send(text, thread, mentions_bot=True)
        again = await chat.mention("What drugs help fibromyalgia?", by="bob")
        await chat.command("history")
        await bot.settled()
        assert "similar question" in chat.texts(again)[0] and "fibromyalgia" in chat.whispers[-1][1]
        assert found_in(await stored(bot)) == []
    assert {"planner", "answer"} <= {call.task for call in model.calls}
    assert found_in([posted(chat), sources.requests, [call.body for call in model.calls], caplog.text]) == []


async def test_patient_files_are_refused_unread_where_outsiders_can_see(bot, chat, say, monkeypatch):
    thread = await chat.mention(IDS, "shared")
    await bot.settled()
    monkeypatch.delattr(type(chat), "download")
    assert "do not open patient files" in await say("", thread, files=FILES)
    assert "do not open patient files" in await say("genes", "shared", files=FILES, kind="command")
    assert "do not open patient files" in await say(
        "What helps gout?", "shared", files=FILES, mentions_bot=True
    )
    assert found_in(await stored(bot)) == found_in(posted(chat)) == []


async def test_variants_are_withheld_once_a_channel_is_shared(say, case):
    assert KEPT_VARIANT in await say("", case, files=FILES)
    answer = await say("status", case.model_copy(update={"shared_outside": True}))
    assert "variants are left out" in answer and KEPT_VARIANT not in answer


async def test_one_forget_deletes_a_case_and_the_research_that_it_led_to(bot, say, case):
    await say("", case, files={"quarrington.vcf": FILES["quarrington-trio.vcf"]})
    await say("treatments for MECP2", case, by="bob")
    assert "What Alice asked here is still stored" in await say("forget", case, by="bob")
    await say("treatments for MECP2", case, by="bob")
    secrets = ("apraxia", KEPT_VARIANT)
    assert found_in(await stored(bot), (*secrets, *PERSONAL)) == list(secrets)
    assert "Deleted: the case with its terms and variants; the question" in await say("forget", case)
    assert found_in(await stored(bot), secrets) == await bot.services.sessions.find() == []
