import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from deepboner.bot.conversation.cases.diseases import plan_for
from deepboner.bot.conversation.cases.requests import request_of
from deepboner.bot.conversation.routing import is_for_bot
from deepboner.research.genetics.matches import DiseaseMatch
from tests.standins.memory import MemoryPlatform
from tests.standins.patient import FILES, IDS
from tests.standins.sources.invented import paper

FOR_THE_BOT = [
    "add seizures",
    "could you add long fingers?",
    "she also has scoliosis",
    "No seizures.",
    "actually he doesn't have hyperventilation",
    "drop the hand wringing",
    "HP:0001250",
    "why MECP2?",
    "why not scn1a?",
    "compare the first two",
    "what should I look for next?",
    "what's the differential?",
    "treatments for CDKL5",
    "what drugs might help?",
    "export phenopacket",
    "undo",
]
AMONG_COLLEAGUES = [
    "add me to the meeting",
    "add milk",
    "there is a paper on scoliosis",
    "add Maria",
    "does she have seizures?",
    "what medication is she on?",
    "I saw a MECP2 family last year",
    "my other patient has seizures too",
    "she has an appointment on Friday",
    "no worries",
    "no idea",
    "can you send me the report tomorrow?",
    "what should we do next?",
    "why is the printer broken?",
    "MECP2 again, interesting",
    "she is on valproate for seizures",
    "has anyone told the parents the diagnosis?",
    "they have no questions about the information",
]


async def test_the_bot_hears_what_is_meant_for_it_and_nothing_else(bot, chat, case):
    session = await bot.services.sessions.at(case)
    heard = [text for text in FOR_THE_BOT + AMONG_COLLEAGUES if is_for_bot(chat.message(text, case), session)]
    assert heard == FOR_THE_BOT
    assert not is_for_bot(chat.message("add seizures", case, mentions_others=True), session)
    assert not is_for_bot(chat.message("", case, files={"lunch.png": b"x"}), session)


async def test_anyone_can_change_the_terms_and_sees_what_moved(say, case):
    answer = await say("add focal seizures and remove hyperventilation", case, by="bob")
    assert "Bob added Focal-onset seizure and removed Hyperventilation." in answer
    assert " first" in answer and "Moved: " in answer
    answer = await say("she doesn't have seizures", case)
    assert "marked Seizure as absent and removed Focal-onset seizure" in answer
    assert "Absent: Seizure" in answer
    assert "Absent" not in await say("she has focal seizures after all", case)
    assert "Absent: Seizure" in await say("undo", case)
    assert "set the sex to male" in await say("sex: male", case)
    # Edits that cannot all be made change nothing.
    assert "no HPO term" in await say("remove hand apraxia and add flurbosis", case)
    assert "Hand apraxia" in await say("terms", case)


async def test_questions_are_answered_from_the_result(say, case, sources):
    answer = await say("why MECP2?", case)
    assert "Matches 4 of 5" in answer and "Not recorded for it in HPO: Breath-holding spell" in answer
    assert "SCN1A is number" in await say("why not scn1a?", case)
    assert "no gene ZZQ9" in await say("why not ZZQ9?", case)
    assert "Only MECP2 matches" in await say("compare the first two", case)
    assert "would favour" in await say("what should I look for next?", case)
    assert "Genes: MECP2" in await say("why Rett syndrome?", case)
    assert "add ataxia" in await say("help", case)
    assert "cannot answer that" in await say("will she walk?", case, mentions_bot=True)
    assert sources.requests == []


async def test_exports_by_word_and_button(bot, chat, say, case):
    await say("", case, files=FILES)
    await say("send me the phenopacket", case)
    await say("export the variants as csv", case)
    await chat.press(case, "Genes CSV", by="bob")
    await bot.settled()
    files = chat.files(case)
    assert len(json.loads(files["case.phenopacket.json"])["phenotypicFeatures"]) == 5
    assert b"de novo" in files["case.variants.csv"] and b"MECP2" in files["case.genes.csv"].splitlines()[1]


async def test_treatments_are_researched_in_the_thread_and_the_case_stays_open(chat, say, case, sources):
    sources.corpus.add_paper(
        paper(
            60,
            2022,
            "Ganaxolone for CDKL5 deficiency disorder: a randomised, placebo-controlled trial.",
            "We randomly assigned 120 children with CDKL5 deficiency disorder to ganaxolone or placebo.",
            "Ganaxolone significantly reduced seizure frequency compared with placebo (p=0.004).",
        )
    )
    await say("what drugs might help CDKL5?", case)
    assert "ganaxolone" in chat.cards(case)[-1].lower()
    assert "apraxia" not in repr(sources.requests).lower()
    assert "added Ataxia" in await say("add ataxia", case, by="bob")
    assert "MECP2 is number 1" in await say("why MECP2?", case)
    await say("export case csv", case)
    await say("export csv", case)
    assert b"HP:0001251" in chat.files(case)["case.genes.csv"]
    assert b"ganaxolone" in chat.files(case)["cdkl5-deficiency-disorder.csv"]
    assert "Alice excluded" in await say("exclude ganaxolone", case)
    assert "these 2 sessions" in await say("forget it", case, mentions_bot=True)


async def test_a_research_question_in_a_dm_follows_a_case(say):
    for dm, question in (
        ("@alice", "She has fibromyalgia. What drugs help?"),
        ("@bob", "pregabalin in fibromyalgia"),
    ):
        await say(IDS, dm, by=dm[1:])
        assert "Round 1" in await say(question, dm, by=dm[1:])
    assert "added Ataxia" in await say("add ataxia", "@alice")
    assert "Deleted: the case" in await say("forget", "@alice")


@pytest.mark.parametrize(
    ("name", "gene", "searched", "family"),
    [
        ("Developmental and epileptic encephalopathy 2", "CDKL5", "cdkl5 deficiency disorder", "epileptic"),
        ("Epileptic encephalopathy, early infantile, 61", "ADAM22", "adam22 encephalopathy", "infantile"),
        ("Noonan syndrome 1", "PTPN11", "noonan syndrome", None),
        ("Epileptic encephalopathy, early infantile, 6 (Dravet syndrome)", "SCN1A", "dravet syndrome", None),
        ("Osteopetrosis with renal tubular acidosis", "CA2", "ca2-related osteopetrosis", None),
    ],
)
def test_a_catalogue_name_is_searched_as_papers_write_it(name, gene, searched, family):
    plan = plan_for(DiseaseMatch(id="OMIM:1", name=name, inheritance=[], genes=[gene], hpo_ids=[]))
    terms = [term.lower() for term in plan.condition.terms]
    assert searched in terms and not {"encephalopathy", "osteopetrosis"} & set(terms)
    assert [family in concept.name.lower() for concept in plan.similar] == [True] * bool(family)


@settings(derandomize=True, max_examples=40, deadline=None)
@given(st.lists(st.sampled_from(["add", "remove", "no", "and", ",", "ataxia", "she has", "\n", "?", "the"])))
def test_an_edit_holds_only_words_that_were_written(words):
    edits = request_of(MemoryPlatform().message(" ".join(words))).edits
    assert {word for edit in edits for word in edit.terms.split()} <= set(" ".join(words).split())
