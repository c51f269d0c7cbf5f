import json
import threading

import pytest

from deepboner.bot.conversation.cases.opening import brings_a_case, by_keyword, describes_a_case
from deepboner.bot.conversation.cases.uploads import MOST_BYTES
from deepboner.bot.messages import Upload
from deepboner.research.genetics import geneticist
from tests.standins import vcf
from tests.standins.memory import PATIENCE, until
from tests.standins.patient import FILES, FINDINGS, IDS

FIRST = "MECP2 ranks first, matching 4 of 5 findings"
CASES = [
    "A 3-year-old boy with ataxia, nystagmus and hypotonia. Which genes?",
    "my patient has microcephaly and seizures despite valproate, what could this be?",
    "Differential for macrocephaly, autism and lipomas please",
    "Girl, short stature, webbed neck, pulmonary stenosis - diagnosis?",
    "Our proband has polydactyly. What genes should we test, and are there any treatments?",
    "genes: ataxia",
    "anything on hp_0001250?",
]
QUESTIONS = [
    "What drugs might help MECP2-related Rett syndrome?",
    "Which drugs target candidate genes in a child with epilepsy and ataxia?",
    "Which genes does metformin act on in diabetes and obesity?",
    "My patient has a diagnosis of epilepsy with an SCN1A gene variant. What helps?",
    "Is gene therapy any good for deafness and retinitis pigmentosa?",
    "Genes involved in ALS: are any druggable?",
    "What helps fibromyalgia in patients with seizures (HP:0001250)?",
    "What syndromes with seizures and ataxia has cannabidiol been tried in?",
    "Does the differential effect of statins matter in myopathy and fatigue?",
]


@pytest.mark.parametrize("text", CASES + QUESTIONS)
async def test_only_a_request_for_genes_or_a_diagnosis_opens_a_case(chat, genetics, text):
    message = chat.message(text, mentions_bot=True)
    opens = by_keyword(message) or brings_a_case(message) or await describes_a_case(message, genetics)
    assert bool(opens) == (text in CASES)


async def test_a_command_runs_in_the_dm_unless_the_channel_is_chosen(bot, chat):
    await chat.command(f"genes here is a girl with {FINDINGS}")
    await bot.settled()
    assert {post.place.channel for post in chat.posts} == {"@alice"}
    thread = await chat.command(f"genes here: {IDS}")
    await bot.settled()
    assert FIRST in chat.cards(thread)[0]
    assert chat.files(thread)["case.pdf"].startswith(b"%PDF")


async def test_without_dms_a_command_does_not_fall_back_to_the_channel(running, chat):
    async with running(deepboner_direct_messages=False) as bot:
        await chat.command(f"genes {IDS}")
        await bot.settled()
    assert chat.posts == []
    assert "genes here" in chat.whispers[0][1]


async def test_a_description_may_be_longer_than_a_question(say):
    history = "The pregnancy was uneventful. " * 100
    assert FIRST in await say(f"A girl. {history} She has {FINDINGS}. Which genes?", "@alice")


async def test_files_and_findings_may_come_in_any_order(say):
    assert "nothing can be ranked" in await say("", "@alice", files=FILES)
    features = [{"type": {"id": id}} for id in ("HP:0032588", "HP:0012171")]
    packet = json.dumps({"id": "p", "phenotypicFeatures": features}).encode()
    assert "MECP2 leads on findings and variants" in await say("", "@alice", files={"p.json": packet})
    assert "added Hyperventilation" in await say("", "@alice", files={"more.csv": b"id\nHP:0002883\n"})


async def test_a_file_that_cannot_be_taken_leaves_the_case_as_it_was(bot, chat, say, case):
    assert "Paste the clinical description" in await say(
        "", case, files={"a.pdf": b"%PDF-"}, mentions_bot=True
    )
    message = chat.message("", case)
    message.uploads = [Upload(name="genome.vcf.gz", size=MOST_BYTES + 1, location="nowhere")]
    await chat.desk.receive(message)
    await bot.settled()
    assert "up to 200 MB" in chat.texts(case)[-1]
    assert FIRST in await say("status", case)


async def test_a_second_patient_in_a_dm_is_a_case_of_their_own(say):
    await say(IDS, "@alice")
    assert "Present (male): Ataxia." in await say("A 9-year-old boy with ataxia", "@alice")
    assert "Present: Seizure, " in await say("HP:0001250 HP:0000639 HP:0001252", "@alice")


async def test_a_case_counts_against_the_daily_limit_and_its_edits_do_not(running, chat):
    async with running(deepboner_user_daily_limit=1) as bot:
        thread = await chat.mention(IDS)
        await bot.settled()
        await chat.send("add ataxia", thread)
        await chat.press(thread, "Treatments")
        await bot.settled()
        second = await chat.mention(IDS)
        await bot.settled()
    assert "added Ataxia" in "".join(chat.texts(thread))
    assert "daily limit" in chat.texts(thread)[-1]
    assert "daily limit" in chat.posts[-1].text and not chat.cards(second)


@pytest.mark.usefixtures("each_database")
async def test_while_a_vcf_is_read_its_thread_waits_and_others_are_answered(bot, chat, monkeypatch):
    reading, go_on = threading.Event(), threading.Event()
    filter_variants = geneticist.filter_variants

    def held_up(*arguments):
        reading.set()
        go_on.wait(PATIENCE)
        return filter_variants(*arguments)

    monkeypatch.setattr(geneticist, "filter_variants", held_up)
    large = vcf.vcf(vcf.record("MECP2"), header=(vcf.CSQ, *[f"##remark={'x' * 1000}"] * 2100))
    case = await chat.mention(IDS, files={"exome.vcf": large})
    await until(reading.is_set)
    await chat.send("add ataxia", case)
    await chat.send("no seizures", case, mentions_bot=True)
    await chat.wait_for(await chat.mention(IDS, by="bob"), FIRST)
    assert "Reading the files" in chat.texts(case)[-1]
    go_on.set()
    await bot.settled()
    assert all(part in chat.cards(case)[-1] for part in ("MECP2 leads", "Ataxia", "Absent: Seizure"))


async def test_a_ped_file_may_follow_its_vcf_or_come_first(say, case):
    trio, ped = ({name: content} for name, content in FILES.items())
    assert "Add its PED file" in await say("", case, files=trio)
    answer = await say("", case, files=ped)
    assert "added a PED file to the VCF" in answer and "de novo" in answer
    await say("remove the VCF", case)
    assert "added a PED file" in await say("", case, files=ped)
    assert "de novo" in await say("", case, files=trio)
