import pytest

from deepboner.research.agents.builtin import BuiltInRoles
from deepboner.research.engine import Engine
from deepboner.research.library.embedder import Embedder
from deepboner.research.prose import plain_text
from tests.standins.finished import finished_state
from tests.standins.sources.invented import paper


@pytest.fixture
def finished():
    return finished_state()


async def converse(engine, state, *questions):
    """Ask as a thread does, and return the text of the replies to the last question."""
    context = None
    for question in questions:
        answer = await engine.follow_up(state, question, context)
        text = plain_text(answer.blocks)
        if answer.search:
            state = await engine.look_further(state, answer.search)
            answer = await engine.follow_up(state, question, context)
            assert not answer.search
            text += "\n" + plain_text(answer.blocks)
        context = answer.context
    return text


@pytest.mark.parametrize(
    ("questions", "expected"),
    [
        (["what about duloxetine?"], "“Duloxetine significantly reduced average pain"),
        (["what about Cymbalta?"], "Duloxetine · moderate"),
        (["what about duloxetene?"], 'I read "duloxetene" as duloxetine.'),
        (["what about duloxetine?", "what dose did they use?"], "Duloxetine: 60 mg daily"),
        (["what about duloxetine?", "and its side effects?"], "reports and not rates"),
        (["pregabalin dose?", "and duloxetine?"], "Duloxetine: 60 mg daily"),
        (["is any trial recruiting?"], "NCT99000002"),
        (["were any trials stopped?"], "NCT99000003"),
        (["compare the first two"], "No study found tests them against each other"),
        (["why is it ranked third?"], "It is number 3."),
        (["what about in children?"], "Gabapentin, in "),
        (["how does naltrexone work?"], "naltrexone → OPRM1"),
        (["what didn't work?"], "Celecoxib · against"),
        (["is pregabalin approved for this?"], "lists fibromyalgia"),
        (["was anything retracted?"], "retracted)"),
        (["how many patients did amitriptyline have?"], "n\u00a0=\u00a0164"),
        (["should I take amitriptyline?"], "your clinician"),
        (["pregabalin dose?", "ok and LDN?"], "Naltrexone: 4.5 mg"),
        (["what about duloxetine?", "how long were they followed?"], "for 12 weeks"),
        (["what was the primary endpoint in Example 2020?"], "The primary outcome was average pain."),
        (["who funded the duloxetine trial?"], "states who paid for it"),
        (["what did PMID 99000006 find?"], "“Celecoxib"),
        (["what did PMID 99000009 find?"], "counts toward no grade"),
        (["what did PMID 12345678 find?"], "add PMID 12345678"),
        (["what about duloxetine?", "is there a meta-analysis?"], "Pregabalin"),
        (["what about duloxetine?", "what about in children?"], "Gabapentin, in "),
        (["what does mixed mean?"], "Comparable human studies disagree"),
        (["what about naltrexone?", "summarise this for me"], "amitriptyline has the best evidence"),
        (["what about the others?"], "Tizanidine"),
        (["how much did amitriptyline help?"], "Amitriptyline · moderate. 1 study"),
        (["what about memantine?"], "(NCT99000003), phase"),
        (["what is the most recent study?"], "The newest studies"),
        (["has any trial posted results?"], "NCT99000001"),
        (["is any trial recruiting?", "when does that trial finish?"], "NCT99000002"),
        (["what about pregabalin?", "what dose was used in the second trial?"], "Pregabalin: "),
        (["what didn't work?", "what dose did they use?"], "Celecoxib: "),
        (["what about duloxetine?", "which would you recommend?"], "amitriptyline has the best evidence"),
        (["which of these are approved?"], "The US label lists this condition: pregabalin and duloxetine."),
        (["which has the fewest side effects?"], "leading candidates only"),
    ],
)
async def test_a_follow_up_is_answered_from_the_sessions_evidence(finished, questions, expected):
    text = await converse(Engine(sources=None), finished, *questions)
    assert expected in text
    assert "searching" not in text


async def test_a_follow_up_in_another_language_is_read_in_its_translation(finished):
    class Translating(BuiltInRoles):
        async def in_english(self, state, question):
            return "What dose of duloxetine did they use?"

    engine = Engine(sources=None, roles=Translating())
    assert "Duloxetine: 60 mg" in await converse(engine, finished, "¿Qué dosis de duloxetina usaron?")


async def test_what_the_session_lacks_is_searched_for(engine, finished, services):
    new = paper(
        70,
        2026,
        "Ketamine for fibromyalgia: a randomised placebo-controlled trial",
        "METHODS: 180 adults with fibromyalgia were randomised to ketamine or placebo.",
        "RESULTS: Ketamine significantly reduced pain compared with placebo (p=0.01).",
    )
    services.corpus.add_paper(new)
    text = await converse(engine, finished, "what about ketamine?")
    assert "holds no evidence on ketamine in fibromyalgia, so I am searching" in text
    assert "“Ketamine significantly reduced pain compared with placebo (p=0.01).”" in text


@pytest.mark.parametrize(
    ("question", "missing"),
    [
        ("what about ketamine?", "evidence on ketamine"),
        ("how much does naltrexone cost?", "mention of “cost” for naltrexone"),
    ],
)
async def test_a_search_that_finds_nothing_says_so(engine, finished, question, missing):
    assert (await converse(engine, finished, question)).endswith(f"I found no {missing} in fibromyalgia.")


async def test_a_search_that_fails_is_not_reported_as_nothing_found(engine, finished, services):
    services.fail("pubmed", 403)
    text = await converse(engine, finished, "what about ketamine?")
    assert "PubMed failed, so some may exist" in text


async def test_a_patients_name_in_a_follow_up_reaches_no_source(engine, finished, services):
    await converse(
        engine, finished, "would ketamine affect liver function in Maria Okonkwo, born 12/03/1961?"
    )
    sent = " ".join(f"{request.url} {request.params}" for request in services.requests).lower()
    assert "fibromyalgia" in sent
    assert not [word for word in ("maria", "okonkwo", "1961") if word in sent]


@pytest.mark.download
async def test_a_follow_up_finds_what_is_said_in_other_words(services):
    embedder = Embedder()
    embedder.download()
    services.corpus.add_paper(
        paper(
            71,
            2025,
            "Ketamine for fibromyalgia: a randomised trial",
            "RESULTS: Ketamine significantly reduced pain. Transaminases rose, with mild hepatic injury.",
        )
    )
    async with services.sources() as sources:
        engine = Engine(sources, embedder=embedder)
        text = await converse(
            engine, await engine.run("What might help fibromyalgia?"), "did ketamine affect liver function?"
        )
    assert "Closest in meaning:\n“Transaminases rose" in text
