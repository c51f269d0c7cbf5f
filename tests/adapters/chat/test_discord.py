import json
from datetime import UTC, datetime, timedelta

import pytest
from jsonschema import Draft202012Validator
from typer.testing import CliRunner

from deepboner.adapters.discord.invite import PERMISSIONS
from deepboner.adapters.discord.platform import DiscordPlatform
from deepboner.adapters.terminal.cli import app
from deepboner.bot.messages import Button, File, Reply
from deepboner.bot.platform import PlatformSetupError, Refused
from deepboner.research.prose import heading, paragraph
from tests.adapters.chat.desk import RecordingDesk, discord_only, saying
from tests.standins.chat import Thread
from tests.standins.discord.servers import BOT_USER, ELSEWHERE, TOKEN

CARD = Reply(
    blocks=[heading("Gout"), paragraph("Colchicine")],
    card=True,
    buttons=[Button(label="Stop", command="stop", session="s")],
)
FILES = Reply(
    files=[File(name=f"{n}.md", media_type="text/markdown", content=b"#" * n) for n in range(1, 13)]
)


@discord_only
async def test_the_bots_own_role_counts_as_a_mention_and_no_other_does(chat, bot):
    await chat.say("{@managers} @everyone lunch?")
    await chat.say("{@role} gout?")
    assert [(m.text, m.mentions_bot, m.mentions_others) for m in await bot.all_heard()] == [
        ("gout?", True, False)
    ]


@discord_only
async def test_other_bots_and_notices_are_ignored(chat, bot):
    raw = (await chat.mention("gout?", channel="private")).message.raw
    await chat.event("MESSAGE_CREATE", raw | {"author": raw["author"] | {"bot": True}})
    await chat.event("MESSAGE_CREATE", raw | {"type": 18})
    assert await bot.all_heard() == []


@discord_only
async def test_a_command_takes_attachments_and_fetches_them_without_the_token(chat, bot):
    await chat.command("genes", files={"case.vcf": b"##", "case.ped": b"F1"})
    uploads = (await bot.heard("genes")).uploads
    assert {u.name: await bot.platform.download(u, max_bytes=9) for u in uploads} == {
        "case.vcf": b"##",
        "case.ped": b"F1",
    }
    assert "Authorization" not in dict(chat.requests)["GET /attachments"]


@discord_only
async def test_a_command_in_a_thread_or_a_dm_stays_there(chat, bot):
    thread = await chat.thread_under(await chat.say("Any ideas?"))
    for where in (thread, Thread("@alice")):
        sent = await chat.command(where.channel, channel=where)
        await bot.open(await bot.heard(where.channel))
        assert await chat.thread_of(sent) == where


@discord_only
async def test_a_command_that_cannot_be_stored_gets_an_apology(chat, bot):
    bot.desk.failures = 1
    await chat.command("gout?")
    assert await chat.wait_for_whisper("alice", "try again")


@discord_only
async def test_a_message_that_could_not_be_stored_is_read_again(chat, bot):
    _, thread = await bot.session()
    bot.desk.failures = 1
    await chat.reply(thread, "first")
    await chat.reply(thread, "second")
    await bot.heard("second")
    assert [message.text for message in bot.desk.received[1:3]] == ["first", "second"]


@discord_only
async def test_missing_permissions_are_named_before_anything_is_posted(chat, bot):
    for act, text in ((chat.command, "a"), (chat.mention, "b")):
        await act(text, channel="lobby")
        with pytest.raises(Refused, match="Create Public Threads"):
            await bot.open(await bot.heard(text))
    assert chat.messages(Thread("lobby")) == []


@discord_only
async def test_a_card_goes_as_text_where_embeds_are_denied(chat, bot):
    place, thread = await bot.session()
    chat.servers.granted &= ~PERMISSIONS["Embed Links"]
    await bot.post(place, CARD)
    shown = chat.messages(thread)[-1]
    assert (shown.text, shown.card, list(shown.buttons)) == ("Gout\nColchicine", False, ["Stop"])


@discord_only
async def test_closed_dms_are_explained(chat, bot):
    chat.closed_dms.add("alice")
    await chat.command("genes seizures")
    with pytest.raises(Refused, match="privacy settings"):
        await bot.open(await bot.heard("genes seizures"), direct=True)


@discord_only
async def test_an_expired_interaction_stops_nothing(chat, bot):
    chat.token_seconds = 0
    sent = await chat.command("gout?")
    command = await bot.heard("gout?")
    await bot.post(await bot.open(command), CARD)
    await bot.platform.whisper(command, saying("Only for you."))
    assert "Colchicine" in chat.text(await chat.thread_of(sent))
    assert chat.text(Thread("@alice")) == "Only for you."


@discord_only
async def test_an_earlier_try_is_found_after_its_nonce_is_forgotten(chat, connect):
    chat.nonce_seconds = 0
    bot = await connect(
        platform=DiscordPlatform(chat.options(), lambda: datetime.now(UTC) + timedelta(hours=1))
    )
    sent = await chat.command("gout?")
    chat.fail("drop_after")
    place = await bot.open(await bot.heard("gout?"))
    for reply, faults in ((CARD, ["drop_after"]), (FILES, [None, "drop_after"]), (CARD, ["drop_before"])):
        chat.fail(*faults)
        await bot.post(place, reply)
    shown = [(m.text, len(m.files)) for m in chat.messages(await chat.thread_of(sent))]
    assert shown == [("On it.", 0), ("Gout\nColchicine", 0), ("", 10), ("", 2), ("Gout\nColchicine", 0)]
    assert len(chat.messages(Thread("general"))) == 1


@discord_only
async def test_messages_sent_during_downtime_are_picked_up_in_order(chat, bot, connect):
    place, thread = await bot.session()
    gone, deleted = await bot.session()
    await chat.reply(thread, "stored")
    last = await bot.heard("stored")
    await bot.platform.stop()
    chat.delete(deleted)
    await chat.reply(thread, "{@role} missed", files={"a.ris": b"TY"})
    restarted = await connect(RecordingDesk([(gone, None), (place, last.id)]))
    await chat.reply(thread, "live")
    await restarted.heard("live")
    missed, live, *_ = restarted.desk.received
    assert (missed.text, missed.mentions_bot, missed.place, len(missed.uploads)) == ("missed", True, place, 1)
    assert live.text == "live"


@discord_only
async def test_a_thread_whose_opening_was_cut_short_is_read_from_its_start(chat, bot, connect):
    sent = await chat.mention("gout?")
    opening = (await bot.heard("gout?"), "Gout", saying("On it."))
    place = await bot.platform.open_thread(*opening, key="k", again=False)
    await bot.platform.stop()
    await chat.reply(await chat.thread_of(sent), "missed")
    restarted = await connect()
    await restarted.platform.open_thread(*opening, key="k", again=True)
    assert (await restarted.heard("missed")).place == place


@discord_only
async def test_messages_are_picked_up_after_a_new_identify(chat, bot):
    place, thread = await bot.session()
    bot.desk.threads = [(place, None)]
    await chat.end_session()
    await chat.reply(thread, "missed")
    assert (await bot.heard("missed")).place == place
    assert chat.identifies == 2


@discord_only
async def test_without_the_intent_it_works_by_mention_and_says_so(chat, connect):
    chat.message_content = False
    bot = await connect()
    _, thread = await bot.session()
    await chat.reply(thread, "unreadable")
    await chat.reply(thread, "status", mention=True)
    await bot.heard("status")
    await chat.dm("gout?")
    heard = (await bot.all_heard())[1:]
    assert [(m.text, m.mention_needed) for m in heard] == [("status", True), ("gout?", False)]
    assert any("must mention" in check.detail for check in await bot.platform.check())


@discord_only
@pytest.mark.parametrize("how", ["listed", "team"])
async def test_which_servers_are_served(chat, connect, how):
    if how == "team":
        members = [
            {"user": chat.servers.user(name), "membership_state": state, "role": "admin", "team_id": "1"}
            for name, state in (("stranger", 2), ("bob", 1))
        ]
        chat.application = {"team": {"id": "1", "name": "T", "icon": None, "members": members}}
    bot = await connect(discord_guild_ids=ELSEWHERE if how == "listed" else "")
    await chat.command("there", by="stranger", channel="shared")
    await chat.command("lab", by="alice")
    await chat.command("dm", by="alice", channel="@alice")
    assert [(await bot.heard(text)).sender.outsider for text in ("there", "lab", "dm")] == [False, True, True]


@discord_only
async def test_a_bad_token_fails_at_start_and_in_the_check(chat, connect):
    with pytest.raises(PlatformSetupError, match=r"DISCORD_TOKEN.*Reset Token") as error:
        await connect(discord_token="wrong")
    (check,) = await DiscordPlatform(chat.options(discord_token="wrong")).check()
    assert (check.ok, check.detail) == (False, str(error.value))


@discord_only
async def test_a_gateway_that_refuses_the_socket_fails_at_start(chat, connect):
    with pytest.raises(PlatformSetupError, match="DISCORD_GATEWAY_URL"):
        await connect(discord_gateway_url=chat.env["DISCORD_GATEWAY_URL"] + "/missing")


@discord_only
async def test_the_check_names_what_to_mend(chat):
    async def faults(**options):
        return " ".join(c.detail for c in await DiscordPlatform(chat.options(**options)).check() if not c.ok)

    assert await faults() == ""
    assert "oauth2/authorize" in await faults(discord_guild_ids="123")
    chat.servers.granted &= ~PERMISSIONS["Attach Files"]
    chat.application = {"interactions_endpoint_url": "https://old.example"}
    assert "Attach Files" in await faults()
    assert "Interactions Endpoint URL" in await faults()
    assert chat.connections == 0


def test_the_invite_link_asks_for_the_least_permissions(monkeypatch):
    assert CliRunner().invoke(app, ["discord-invite"]).exit_code == 2
    monkeypatch.setenv("DISCORD_TOKEN", TOKEN)
    invite = CliRunner().invoke(app, ["discord-invite"]).output
    assert f"client_id={BOT_USER}&" in invite
    assert "permissions=309237763072&" in invite


@pytest.mark.data
@discord_only
async def test_every_request_body_fits_discords_own_schema(chat, bot, data):
    await chat.command("gout?")
    command = await bot.heard("gout?")
    place = await bot.open(command, "🧬" * 200)
    for reply in (CARD, FILES, saying("word " * 1000)):
        await bot.post(place, reply)
    await bot.platform.whisper(command, CARD)
    await bot.open(command, direct=True)
    await chat.acked(await chat.press(Thread("general", place.thread), "Stop"))
    spec = json.loads((data / "schemas" / "discord-openapi.json").read_text())
    written = [(name.split(), body) for name, body in chat.requests if not name.startswith("GET")]
    for (method, path), body in written:
        schema = spec["paths"][path][method.lower()]["requestBody"]["content"]["application/json"]["schema"]
        Draft202012Validator(schema | {"components": spec["components"]}).validate(_with_text_ids(body))
    assert len({path for (_, path), _ in written}) == 6


def _with_text_ids(body):
    """discord.py writes these ids as numbers, which Discord accepts and its schema does not."""
    if isinstance(body, list):
        return body
    body = {
        name: str(value) if name == "recipient_id" else value
        for name, value in body.items()
        if name != "files"
    }
    if "attachments" in body:
        body["attachments"] = [file | {"id": str(file["id"])} for file in body["attachments"]]
    return body
