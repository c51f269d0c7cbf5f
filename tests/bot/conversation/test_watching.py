from tests.bot.conversation.talking import Thread
from tests.standins.model import ModelServer
from tests.standins.sources.invented import paper

KETAMINE = paper(
    70,
    2026,
    "Ketamine for fibromyalgia: a randomised placebo-controlled trial",
    "METHODS: 180 adults with fibromyalgia were randomised to ketamine or placebo.",
    "RESULTS: Ketamine significantly reduced pain compared with placebo (p=0.01).",
)


async def test_a_weeks_news_is_one_message_said_once(each_database, thread, sources, clock):
    sources.corpus.retract("pmid:99000005")
    sources.corpus.express_concern("pmid:99000004")
    sources.corpus.stop_trial("NCT99000002", "Futility")
    sources.corpus.post_results("NCT99000004", "Pain", {"Tizanidine": 4, "Placebo": 4}, "0.9")
    assert await thread.scheduled() == ""
    clock.move(days=7)
    before = len(thread.chat.posts)
    news = await thread.scheduled()
    assert len(thread.chat.posts) == before + 1
    for words in ("was retracted", "expression of concern", "“Futility”", "posted results", "version 2"):
        assert words in news
    assert "amitriptyline: moderate →" in news
    clock.move(days=7)
    assert await thread.scheduled() == ""


async def test_sessions_share_one_batch_and_call_no_model(running, chat, sources, clock):
    with ModelServer(latency=0) as server:
        async with running(**server.options("openai-chat").model_dump(exclude_defaults=True)) as bot:
            threads = [await Thread.ask(bot, chat) for _ in range(2)]
            calls, fetches = len(server.calls), len(sources.asked("pubmed", "efetch"))
            sources.corpus.retract("pmid:99000007")
            clock.move(days=200)
            await threads[0].scheduled()
            await threads[0].scheduled()
            assert len(sources.asked("pubmed", "efetch")) == fetches + 1
            assert all("was retracted" in chat.texts(thread.place)[-1] for thread in threads)
            await threads[0].say("watch")
            sources.corpus.add_paper(KETAMINE)
            clock.move(days=7)
            assert "Ketamine" in await threads[0].scheduled()
            assert len(server.calls) == calls


async def test_a_failed_recheck_is_not_a_clean_one(thread, sources, clock):
    sources.corpus.retract("pmid:99000007")
    sources.fail("pubmed", 403)
    said = []
    for days in (7, 1, 1, 1):
        clock.move(days=days)
        said.append(await thread.scheduled())
    assert ["could not recheck" in text for text in said] == [False, False, True, False]
    assert "could not check" in (status := await thread.say("status")) and "Last rechecked" not in status
    assert "could not check" in await thread.say("recheck")
    sources.restore()
    clock.move(days=1)
    assert "naltrexone: weak → untested" in await thread.scheduled()


async def test_a_digest_comes_when_due_and_only_with_news(thread, sources, clock):
    assert "monthly" in await thread.say("watch monthly", by="bob")
    clock.move(days=30)
    assert await thread.scheduled() == ""
    sources.corpus.add_paper(KETAMINE)
    clock.move(days=14)
    assert await thread.scheduled() == ""
    clock.move(days=200)
    digest = await thread.scheduled()
    assert digest.count("new result") == 1 and "ketamine: not listed → moderate" in digest
    asked = len(sources.requests)
    assert await thread.scheduled() == "" and len(sources.requests) == asked


async def test_a_search_that_keeps_failing_is_owned_up_to(thread, sources, clock):
    await thread.press("Watch")
    sources.fail("europepmc", 403)
    for days in (7, 1, 1):
        clock.move(days=days)
        said = await thread.scheduled()
    assert "could not search Europe PMC again" in said


async def test_watching_ends_on_request_or_after_a_year(thread, bot, chat, sources, clock):
    left_alone = await Thread.ask(bot, chat)
    await thread.say("watch")
    await thread.say("unwatch")
    sources.corpus.retract("pmid:99000005")
    sources.corpus.add_paper(KETAMINE)
    clock.move(days=8)
    assert await thread.scheduled() == "" and "was retracted" in chat.texts(left_alone.place)[-1]
    sources.corpus.retract("pmid:99000007")
    clock.move(days=360)
    assert await left_alone.scheduled() == ""
    assert "Not watched" in await left_alone.say("status")
