import pytest

from deepboner.research.engine import Engine
from deepboner.research.library.embedder import Embedder
from deepboner.research.prose import plain_text
from tests.standins.sources.invented import paper


async def converse(engine, *questions, after_report=lambda: None):
    """Ask as a thread does, and return the text of the replies to the last question."""
    state, context = await engine.run("What might help fibromyalgia?"), None
    after_report()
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
    ],
)
async def test_a_follow_up_is_answered_from_the_sessions_evidence(engine, questions, expected):
    text = await converse(engine, *questions)
    assert expected in text
    assert "searching" not in text


async def test_what_the_session_lacks_is_searched_for(engine, services):
    new = paper(
        70,
        2026,
        "Ketamine for fibromyalgia: a randomised placebo-controlled trial",
        "METHODS: 180 adults with fibromyalgia were randomised to ketamine or placebo.",
        "RESULTS: Ketamine significantly reduced pain compared with placebo (p=0.01).",
    )
    text = await converse(engine, "what about ketamine?", after_report=lambda: services.corpus.add_paper(new))
    assert "holds no evidence on ketamine in fibromyalgia, so I am searching" in text
    assert "“Ketamine significantly reduced pain compared with placebo (p=0.01).”" in text


async def test_a_search_that_finds_nothing_says_so(engine):
    assert (await converse(engine, "what about ketamine?")).endswith(
        "no evidence on ketamine in fibromyalgia."
    )


async def test_a_search_that_fails_is_not_reported_as_nothing_found(engine, services):
    text = await converse(engine, "what about ketamine?", after_report=lambda: services.fail("pubmed", 403))
    assert "PubMed failed, so some may exist" in text


async def test_a_patients_name_in_a_follow_up_reaches_no_source(engine, services):
    await converse(engine, "would amitriptyline affect liver function in Maria Okonkwo, born 12/03/1961?")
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
        text = await converse(Engine(sources, embedder=embedder), "did ketamine affect liver function?")
    assert "Closest in meaning:\n“Transaminases rose" in text
