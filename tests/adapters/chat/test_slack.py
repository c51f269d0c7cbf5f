import json

import pytest
from aiohttp import web
from aiohttp.test_utils import TestServer
from typer.testing import CliRunner

from deepboner.adapters.slack.incoming import typed_text
from deepboner.adapters.slack.platform import SlackPlatform
from deepboner.adapters.terminal.cli import app
from deepboner.bot.messages import Reply, Upload
from deepboner.bot.platform import Delayed, PlatformSetupError, Refused
from deepboner.research.prose import link, paragraph
from tests.adapters.chat.desk import saying, slack_only


@pytest.mark.parametrize(
    ("arrives", "typed"),
    [
        (
            "<@UBOT>: <HP:0001250> <hp:0001250|HP:0001250> HP:<tel:0001250|0001250>",
            "HP:0001250 " * 2 + "HP:0001250",
        ),
        ("ask <mailto:a@b.example|a@b.example> in <#C1|lab>, <!here>", "ask a@b.example in #lab, @here"),
        ("<http://clinicaltrials.gov|clinicaltrials.gov> <@UBOT|bot>", "clinicaltrials.gov"),
        ("add <https://doi.org/10.1/long|doi.org/10.1/l…>", "add https://doi.org/10.1/long"),
        ("c.68G&gt;A &amp;lt; &quot;", "c.68G>A &lt; &quot;"),
    ],
)
def test_typed_text_is_restored(arrives, typed):
    assert typed_text(arrives, "UBOT") == typed


@slack_only
async def test_an_event_is_acknowledged_only_once_it_is_stored(chat, bot):
    chat.retry_seconds, bot.desk.failures = 0.5, 1
    await chat.acked(await chat.dm("gout?"))
    assert bot.desk.failures == 0
    assert {message.text for message in bot.desk.received} == {"gout?"}


@slack_only
async def test_a_retry_that_is_the_only_copy_is_taken(chat, connect):
    await chat.mention("gout?")
    assert (await (await connect()).heard("gout?")).mentions_bot


@slack_only
async def test_bots_and_notices_are_acknowledged_and_ignored(chat, bot):
    message = {"type": "message", "user": "UOTHER", "text": "<@U0BOT> hi", "ts": "1.1"}
    await chat.event(message | {"bot_id": "B2"})
    await chat.event(message | {"subtype": "channel_join"})
    await chat.event({"type": "message", "subtype": "message_changed", "message": message, "ts": "1.2"})
    await chat.event({"type": "reaction_added", "user": "UALICE"})
    assert await bot.all_heard() == []


@slack_only
async def test_the_socket_is_replaced_when_slack_asks(chat, bot):
    await chat.refresh_socket()
    await chat.connected(after=1)
    await chat.acked(await chat.command("gout?"))
    assert (await bot.heard("gout?")).kind == "command"


@slack_only
async def test_a_socket_address_that_fails_is_replaced(chat, bot):
    chat.lapsed_addresses = 1
    await chat.drop_socket()
    await chat.dm("gout?")
    await bot.heard("gout?")
    assert chat.connections == 2


@slack_only
async def test_the_bot_joins_a_public_channel_and_learns_that_it_is_not_shared(chat, bot):
    sent = await chat.command("gout?", channel="lobby")
    command = await bot.heard("gout?")
    place = await bot.open(command)
    assert (command.place.shared_outside, place.shared_outside) == (True, False)
    assert (await chat.thread_of(sent)).channel == "lobby"


@slack_only
async def test_without_leave_to_join_it_asks_for_an_invitation(chat, bot):
    chat.scopes.remove("channels:join")
    await chat.command("gout?", channel="lobby")
    with pytest.raises(Refused, match="/invite"):
        await bot.open(await bot.heard("gout?"))


@slack_only
async def test_a_command_between_two_people_is_answered_in_the_senders_own_dm(chat, bot):
    sent = await chat.command("gout?", channel="@bob")
    await bot.open(await bot.heard("gout?"))
    assert (await chat.thread_of(sent)).channel == "@alice"


@slack_only
async def test_a_used_up_response_url_gives_way_to_a_dm(chat, bot):
    await chat.command("help", channel="private")
    for number in range(6):
        await bot.platform.whisper(await bot.heard("help"), saying(str(number)))
    assert [whisper.text for whisper in chat.whispers()] == list("012345")
    assert [message.where.channel for message in chat.log] == ["@alice"]


@slack_only
async def test_slack_connect(chat, bot):
    await chat.mention("ours", channel="shared", files={"case.vcf": b"##"})
    await chat.event({"type": "app_mention", "user": "UX", "text": "no team", "ts": "1.1"}, "shared")
    await chat.event({"type": "channel_shared"}, "general")
    await chat.settled()
    await chat.command("now shared")
    ours = await bot.heard("ours")
    assert ours.place.shared_outside and not ours.sender.outsider
    assert ours.uploads[0].name == "case.vcf"
    assert await bot.platform.download(Upload(name="file", size=0, location="F000000"), max_bytes=9) == b"##"
    assert (await bot.heard("no team")).sender.outsider
    assert (await bot.heard("now shared")).place.shared_outside


@slack_only
async def test_a_sign_in_page_is_not_taken_for_the_file(chat, bot):
    await chat.dm("genes", files={"terms.txt": b"HP:0001250"})
    chat.scopes.remove("files:read")
    with pytest.raises(Refused, match="files:read"):
        await bot.platform.download((await bot.heard("genes")).uploads[0], max_bytes=10**6)


@slack_only
async def test_the_token_goes_to_no_other_server(bot):
    visits = []

    async def visit(request):
        visits.append(request.headers)
        return web.Response()

    elsewhere = web.Application()
    elsewhere.router.add_get("/doc", visit)
    async with TestServer(elsewhere) as server:
        with pytest.raises(Refused, match="outside Slack"):
            await bot.platform.download(
                Upload(name="doc", size=1, location=str(server.make_url("/doc"))), max_bytes=9
            )
    assert visits == []


@slack_only
async def test_refused_blocks_go_as_plain_text_with_their_links(chat, bot):
    place, thread = await bot.session()
    chat.fail("too_long")
    await bot.post(
        place, Reply(blocks=[paragraph("<!here> p<0.05 ", link("Roe 2020", "https://x.example/?a&b"))])
    )
    shown = chat.messages(thread)[-1]
    assert (shown.text, shown.links) == ("<!here> p<0.05 Roe 2020", [("Roe 2020", "https://x.example/?a&b")])


@slack_only
async def test_a_rate_limit_says_how_long_to_wait(chat, bot):
    place, _ = await bot.session()
    chat.fail("rate_limit")
    with pytest.raises(Delayed) as delay:
        await bot.platform.post(place, saying("Round 1"), key="k", again=False)
    assert (delay.value.retry_after, delay.value.nothing_sent) == (1, True)


@slack_only
async def test_an_earlier_try_is_found_on_any_page_of_a_thread(chat, bot):
    place, thread = await bot.session()
    for number in range(60):
        await chat.reply(thread, str(number))
    chat.fail("drop_after")
    await bot.post(place, saying("Round 1"))
    assert chat.text(thread) == "On it.\nRound 1"


@slack_only
async def test_app_home_shows_the_persons_history(chat, bot):
    home = await chat.open_home("bob")
    assert (home.text, home.links) == ("Sessions of bob\n• Gout", [("Gout", "https://lab.example/1")])


@slack_only
@pytest.mark.parametrize(
    ("change", "advice"),
    [
        ({"slack_bot_token": "xoxb-wrong"}, "SLACK_BOT_TOKEN.*OAuth & Permissions"),
        ({"slack_bot_token": "xoxb-…"}, "SLACK_BOT_TOKEN holds a character"),
        ({"slack_app_token": "xoxb-stand-in"}, "SLACK_APP_TOKEN.*connections:write"),
        ({"slack_app_token": " "}, "SLACK_APP_TOKEN is not set"),
    ],
)
async def test_a_bad_token_fails_at_start_and_in_the_check(chat, connect, change, advice):
    with pytest.raises(PlatformSetupError, match=advice) as error:
        await connect(**change)
    checks = await SlackPlatform(chat.options(**change)).check()
    assert [check.detail for check in checks if not check.ok] == [str(error.value)]


@slack_only
async def test_the_check_names_a_missing_scope_and_opens_no_socket(chat):
    assert [check.ok for check in await SlackPlatform(chat.options()).check()] == [True] * 4
    chat.scopes.remove("files:read")
    (failed,) = [check for check in await SlackPlatform(chat.options()).check() if not check.ok]
    assert "files:read" in failed.detail
    assert chat.connections == 0


@slack_only
async def test_tokens_from_the_environment_work_too(chat, connect, monkeypatch):
    for name, value in chat.env.items():
        monkeypatch.setenv(name, value)
    bot = await connect()
    await chat.dm("gout?")
    assert (await bot.heard("gout?")).place.direct


def test_the_manifest_is_printed():
    manifest = json.loads(CliRunner().invoke(app, ["slack-manifest"]).output)
    assert manifest["settings"]["socket_mode_enabled"]
    assert manifest["features"]["slash_commands"][0]["command"] == "/deepboner"
