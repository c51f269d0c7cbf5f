import os
from pathlib import Path

import pytest

from deepboner.adapters.web.platform import WebPlatform
from deepboner.adapters.web.uploads import LARGEST_UPLOAD, open_uploads
from deepboner.bot.messages import File, Person, Reply
from deepboner.bot.settings import SettingsError

QUESTION = "What existing drugs might help fibromyalgia?"
PASSWORD = "a long lab password"
RIS = b"TY  - JOUR\nTI  - Colchicine for fibromyalgia\nPY  - 2024\nAB  - Colchicine reduced pain.\nER  -\n"


def uploads_on_disk():
    return [path for path in Path("home/web-uploads").rglob("*") if path.is_file() and path.name != "lock"]


async def test_visitors_who_share_the_password_share_nothing_else(running):
    async with running(deepboner_web_password=PASSWORD, deepboner_user_daily_limit=1) as arrive:
        ann, ben = await arrive(), await arrive()
        assert (await ann.send(QUESTION)).status_code == 401
        assert (await ann.client.post("/gradio_api/upload", files={"files": b"x"})).status_code == 401
        assert "not the password" in (await ann.sign_in("a guess")).text
        assert [(await visitor.sign_in(PASSWORD)).status_code for visitor in (ann, ben)] == [303, 303]

        result = await ann.say(QUESTION)
        [download], session = result.xpath("//a[@download]/@href"), result.xpath("//@data-session")[0]
        assert "Amitriptyline" in (await ann.client.get(download)).text
        assert (await ann.say("history")).xpath("//a/@href") == [f"/#{ann.thread}"]
        assert "reached your" in (await ann.say("new: what might help gout?")).text_content()

        ben.thread = ann.thread
        assert (await ben.client.get(download)).status_code == 404
        assert (await ben.news())["posts"] == []
        assert "Nothing yet" in (await ben.say("history")).text_content()
        assert "no longer have" in (await ben.say("report", session=session)).text_content()

    async with running(deepboner_web_password="another long password") as arrive:
        back = await arrive(ann.client.cookies)
        back.thread = ann.thread
        assert (await back.send("report")).status_code == 401
        await back.sign_in("another long password")
        assert QUESTION in (await back.replies()).text_content()
        assert "Amitriptyline" in (await back.say("report", session=session)).text_content()


async def test_the_password_cannot_be_short_or_guessed_at_speed(running):
    with pytest.raises(SettingsError, match="at least 12"):
        async with running(deepboner_web_password="short"):
            pass
    async with running(deepboner_web_password=PASSWORD) as arrive:
        visitor = await arrive()
        for guess in range(10):
            await visitor.sign_in(f"é{guess}")
        assert "Wait a minute" in (await visitor.sign_in(PASSWORD)).text


async def test_only_its_own_page_on_this_machine_is_served(running):
    async with running() as arrive:
        visitor = await arrive()
        get, thread = visitor.client.get, f"/threads/{visitor.thread}"
        for headers in (
            {"origin": "http://127.0.0.1:8888"},
            {"origin": "null"},
            {"sec-fetch-site": "same-site"},
            {"host": "rebound.example"},
            {"x-forwarded-for": "192.0.2.1"},
        ):
            assert (
                await visitor.client.post(thread, json={"text": "help"}, headers=headers)
            ).status_code == 403
            assert (await get(thread, headers=headers)).status_code == 403
        assert (await visitor.news())["posts"] == []

        linked_to = await get("/", headers={"sec-fetch-site": "cross-site"})
        assert linked_to.status_code == 200
        assert "frame-ancestors 'none'" in linked_to.headers["content-security-policy"]
        framed = (await get("/", headers={"sec-fetch-site": "cross-site", "sec-fetch-dest": "iframe"})).text
        assert "a tab of its own" in framed and "<script" not in framed


async def test_an_upload_is_read_by_its_message_alone_and_then_deleted(running, tmp_path):
    (private := tmp_path / "private.ris").write_bytes(RIS)
    async with running() as arrive:
        visitor = await arrive()
        await visitor.say(QUESTION)
        chosen = await visitor.attach("ours.ris", RIS)
        assert len(uploads_on_disk()) == 1
        assert (await visitor.client.get(f"/gradio_api/file={chosen}")).status_code == 404
        for path in (str(private), f"{Path(chosen).parent}/../../../../../private.ris", "\0"):
            assert "attach it again" in (await visitor.send("add", files=[path])).text
        too_large = {"content-length": str(2 * LARGEST_UPLOAD)}
        assert "at most" in (await visitor.client.post("/gradio_api/upload", headers=too_large)).text

        assert "ours.ris" in (await visitor.say("", files=[chosen])).text_content()
        assert uploads_on_disk() == []
        await visitor.attach("never sent.ris", RIS)
    assert uploads_on_disk() == []
    assert private.exists()


async def test_unsent_and_abandoned_uploads_do_not_pile_up(tmp_path):
    root = tmp_path / "uploads"
    (root / "killed" / "sent").mkdir(parents=True)
    async with open_uploads(root) as uploads:
        assert not (root / "killed").exists()
        for name in ("old", "fresh"):
            (uploads.folder / name).mkdir()
            (uploads.folder / name / "a.vcf").touch()
        os.utime(uploads.folder / "old", (0, 0))
        async with open_uploads(root):
            uploads.sweep()
        assert [path.name for path in uploads.folder.iterdir()] == ["fresh"]


async def test_the_oldest_replies_give_way_when_memory_is_full():
    platform = WebPlatform(most_bytes=25_000)
    places = [platform.new_thread(Person(id="ann", name="Ann")) for _ in range(3)]
    for place in places:
        await platform.show(
            place, Reply(files=[File(name="a.csv", media_type="text/csv", content=bytes(10_000))])
        )
    assert [len(platform.posts(place)) for place in places] == [0, 1, 1]
