"""A whole case through the real Slack and Discord adapters."""

import pytest

from deepboner.adapters.platforms import chat_platforms
from deepboner.bot.local import open_local_bot
from deepboner.bot.settings import Settings
from tests.standins.discord import DiscordStandIn
from tests.standins.patient import DESCRIPTION, FILES, IDS, found_in
from tests.standins.slack import SlackStandIn

FIRST = "MECP2 ranks first, matching 4 of 5 findings"


@pytest.fixture(params=[SlackStandIn, DiscordStandIn], ids=["slack", "discord"])
async def chat(request):
    async with request.param() as standin:
        yield standin
    assert standin.pings == standin.unfurls == standin.violations == []


@pytest.fixture
async def bot(chat, sources):
    (platform,) = chat_platforms(chat.options())
    async with open_local_bot(Settings(), platform, lasting=True, report_files=("md",)) as bot:
        await chat.connected()
        yield bot


async def test_from_a_description_to_genes_variants_and_treatments(bot, chat, sources):
    private = await chat.thread_of(await chat.command(f"genes {DESCRIPTION}"))
    await chat.wait_for(private, "case.pdf")
    assert FIRST in chat.text(private) and "Hand apraxia" in chat.text(private)
    assert chat.text(private).partition("\n")[0] in "".join(m.text for m in chat.whispers("alice"))

    thread = await chat.thread_of(await chat.mention(f"Which genes fit {IDS}?"))
    await chat.wait_for(thread, "case.pdf")
    assert FIRST in chat.text(thread)
    await chat.reply(thread, "she has an appointment on Friday", by="bob")
    await chat.wait_for(
        thread, "marked Seizure as absent", after=await chat.reply(thread, "no seizures", by="bob")
    )
    await chat.wait_for(thread, "Matches 4 of 5", after=await chat.reply(thread, "why MECP2?"))
    await chat.wait_for(thread, "de novo", after=await chat.reply(thread, "the trio", files=FILES))

    await chat.wait_for(thread, "rett-syndrome.md", after=await chat.press(thread, "Treatments for MECP2"))
    await chat.wait_for(thread, "added Ataxia", after=await chat.reply(thread, "add ataxia"))
    await chat.wait_for(
        thread, "case.phenopacket.json", after=await chat.press(thread, "Phenopacket", by="bob")
    )
    await bot.settled()
    assert b"HP:0001251" in chat.files(thread)["case.phenopacket.json"]
    assert found_in([chat.requests, sources.requests]) == []


@pytest.mark.parametrize("chat", [SlackStandIn], indirect=True)
async def test_slacks_sign_in_page_is_not_read_as_a_description(bot, chat):
    chat.scopes.remove("files:read")
    thread = await chat.thread_of(await chat.dm("genes", files={"terms.txt": b"HP:0001250"}))
    await chat.wait_for(thread, "files:read")
    chat.scopes.add("files:read")
    await chat.reply(thread, "", files={"terms.txt": b"HP:0001250"})
    await chat.wait_for(thread, "added Seizure")
    # An edit outside the DM's thread reaches the case too.
    await chat.dm("add ataxia")
    await chat.wait_for(thread, "added Ataxia")
