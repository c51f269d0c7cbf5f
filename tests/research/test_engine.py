import json

import pytest

from deepboner.research.engine import Engine
from deepboner.research.prose import plain_text
from deepboner.research.report.assemble import assemble
from deepboner.research.report.summary import summary
from deepboner.research.state import Change, State
from tests.standins.sources.invented import paper

QUESTION = "What existing drugs might help fibromyalgia?"


async def report_on(engine, question=QUESTION, **options):
    return assemble(await engine.run(question, **options))


def grades(report):
    return {candidate.drug: candidate.grade for candidate in report.candidates}


async def test_every_quote_is_verbatim_in_a_gathered_record(engine):
    report = await report_on(engine)
    texts = {record.id: record.text for record in report.records}
    passages = [finding for candidate in report.candidates for finding in candidate.findings]
    passages += [link.support for chain in report.hypotheses for link in chain.links if link.support]
    assert report.outcome == "answered"
    assert len(passages) > 10
    assert all(passage.quote in texts[passage.record] for passage in passages)


async def test_the_answer_leads_with_what_could_be_repurposed(engine):
    report = await report_on(engine)
    assert report.summary[0].text.startswith("Beyond the drugs approved for it, amitriptyline has the best")
    assert report.summary[0].records == ["pmid:99000005"]


async def test_a_retracted_paper_is_listed_and_counts_for_nothing(engine):
    report = await report_on(engine)
    assert [record.id for record in report.records if record.retracted] == ["pmid:99000009"]
    assert "ivermectin" not in grades(report)


async def test_the_second_round_searches_the_first_rounds_gaps(engine):
    replies = []
    report = await report_on(engine, on_progress=replies.append)
    assert "Next: trials that contradict pregabalin" in plain_text(replies[0])
    assert any("pregabalin" in s.query for s in report.searches if s.round == 2 and s.source == "pubmed")
    assert len(replies) == len(report.rounds) == 2
    assert report.stop_reason == "satisfied"


async def test_it_stops_at_the_round_limit(services):
    async with services.sources() as sources:
        report = await report_on(Engine(sources, max_rounds=1))
    assert (len(report.rounds), report.stop_reason) == (1, "round_limit")


async def test_it_stops_when_a_round_brings_nothing_new(engine):
    report = await report_on(engine, "Does colchicine help gout?")
    assert (report.rounds[-1].new_records, report.stop_reason) == (0, "nothing_new")
    assert report.summary[0].text.startswith("For gout, colchicine has")


async def test_a_stored_state_resumes_to_the_same_report(engine):
    state = engine.start(QUESTION)
    while state.step != "done":
        state, _ = await engine.advance(State.model_validate_json(state.model_dump_json()))
    assert assemble(state).candidates == (await report_on(engine)).candidates


async def test_a_step_leaves_the_state_that_it_was_given_alone(engine):
    state = engine.start(QUESTION)
    while state.step != "done":
        before, given = state.model_dump_json(), state
        state, _ = await engine.advance(given)
        assert given.model_dump_json() == before


async def test_one_source_down_is_named(engine, services):
    services.fail("clinicaltrials", 403)
    report = await report_on(engine)
    assert report.outcome == "answered"
    assert "ClinicalTrials.gov could not be searched" in plain_text(summary(report))


@pytest.mark.parametrize("fault", [403, 503, "refuse"])
async def test_all_sources_down_is_never_nothing_found(engine, services, fault):
    services.fail(None, fault)
    report = await report_on(engine, "What might help fibromyalgia pain in children?")
    assert report.outcome == "sources_unavailable"
    assert "No source could be reached" in plain_text(summary(report))
    assert len(services.requests) <= 30


async def test_a_database_answering_does_not_hide_that_no_literature_did(engine, services):
    for source in ("pubmed", "clinicaltrials", "europepmc"):
        services.fail(source, 403)
    assert (await report_on(engine)).outcome == "sources_unavailable"


async def test_nothing_found_names_the_term_that_pubmed_dropped(engine):
    report = await report_on(engine, "drugs for vitamin A deficiency")
    assert report.outcome == "nothing_found"
    assert '"vitamin A deficiency"' in report.searches[0].query
    assert 'PubMed does not know "vitamin A deficiency", and dropped it.' in report.notices


async def test_thin_literature_is_widened_and_marked_indirect(engine):
    report = await report_on(engine, "drugs for erythromelalgia")
    indirect = {candidate.drug: candidate.indirect for candidate in report.candidates}
    assert all(indirect.values())
    assert "fibromyalgia" in indirect["pregabalin"]
    assert indirect["mirogabalin"] == "acts on CACNA2D1"
    assert report.summary[0].text.startswith("No drug has shown benefit in people for erythromelalgia")
    assert report.rounds[-1].clinical == 0


async def test_a_target_question_lists_the_drugs_that_act_on_it(engine):
    report = await report_on(engine, "Which drugs target COX-2?")
    assert {c.drug: c.status for c in report.candidates}["rofecoxib"] == "withdrawn"
    assert "celecoxib" in grades(report)


async def test_other_uses_of_a_drug_are_graded_by_condition(engine):
    report = await report_on(engine, "What else could metformin treat?")
    assert "polycystic ovary syndrome (moderate)" in report.summary[0].text


async def test_a_comparison_grades_both_and_claims_no_winner(engine):
    report = await report_on(engine, "amitriptyline or celecoxib for fibromyalgia?")
    assert grades(report) == {"amitriptyline": "moderate", "celecoxib": "against"}
    assert "do not show that one works better" in plain_text(summary(report))


async def test_should_i_take_it_gets_the_warning_and_a_referral(engine):
    text = plain_text(summary(await report_on(engine, "Should I take amitriptyline for my fibromyalgia?")))
    assert "Boxed warning" in text
    assert "your clinician" in text


async def test_deep_mode_shows_its_plan_and_searches_each_candidate(engine):
    replies = []
    report = await report_on(engine, deep=True, on_progress=replies.append)
    assert plain_text(replies[0]).startswith("Plan")
    settled = " ".join(task.title.lower() for task in report.ledger if task.status != "open")
    assert all(drug in settled for drug in grades(report))


async def test_a_hypothesis_cites_each_link_or_marks_it_as_conjecture(engine, services):
    services.corpus.add_paper(
        paper(
            60,
            2024,
            "Ambroxol for fibromyalgia: a randomised placebo-controlled trial",
            "BACKGROUND: Ambroxol, a selective sodium channel blocker, is sold for coughs.",
            "METHODS: 200 adults with fibromyalgia were randomised to ambroxol or placebo.",
            "RESULTS: Ambroxol significantly reduced pain compared with placebo (p=0.001).",
        )
    )
    chain = next(chain for chain in (await report_on(engine)).hypotheses if chain.drug == "ambroxol")
    assert [(link.end, bool(link.support)) for link in chain.links] == [
        ("sodium channel", True),
        ("fibromyalgia", False),
    ]
    assert chain.supporting == ["pmid:99000060"]


async def test_a_stop_says_what_it_left_unread_and_digging_deeper_reads_it(engine, monkeypatch):
    monkeypatch.setattr("deepboner.research.engine._READ_AT_A_STOP", 3)
    state = engine.start(QUESTION)
    while state.step != "read":
        state, _ = await engine.advance(state)
    left, state = len(state.unread) - 3, await engine.stop(state)
    assert f"left {left} of the records unread" in plain_text(summary(assemble(state)))
    state = engine.deepen(state)
    while state.step != "done":
        state, _ = await engine.advance(state)
    assert grades(assemble(state))["amitriptyline"] == "moderate" and not state.unread


async def test_stopping_early_keeps_what_was_gathered(engine):
    state = engine.start(QUESTION)
    while not state.records:
        state, _ = await engine.advance(state)
    report = assemble(await engine.stop(state))
    assert report.outcome == "stopped"
    assert "amitriptyline" in grades(report)


async def test_digging_deeper_finds_what_has_appeared_since(services):
    async with services.sources() as sources:
        engine = Engine(sources)
        state = await engine.run(QUESTION)
        services.corpus.add_paper(paper(61, 2026, "Melatonin in fibromyalgia", "RESULTS: It was tolerated."))
        state = engine.deepen(state, "melatonin")
        while state.step != "done":
            state, _ = await engine.advance(state)
    assert "pmid:99000061" in state.records
    assert state.version == 2


@pytest.mark.parametrize(
    ("change", "drug", "grade"),
    [
        ({"kind": "exclude_drug", "drug": "amitriptyline"}, "amitriptyline", None),
        ({"kind": "exclude_record", "record": "pmid:99000006"}, "celecoxib", None),
        ({"kind": "correct", "record": "pmid:99000006", "direction": "unclear"}, "celecoxib", "untested"),
        ({"kind": "only_randomised"}, "gabapentin", None),
        ({"kind": "since", "year": 2018}, "gabapentin", None),
    ],
)
async def test_a_change_regrades_and_can_be_undone(engine, change, drug, grade):
    state = await engine.run(QUESTION)
    before = grades(assemble(state))
    state.changes.append(Change(by="Ada", **change))
    assert grades(assemble(state)).get(drug) == grade != before[drug]
    state.changes[0].undone_by = "Ada"
    assert grades(assemble(state)) == before


async def test_the_json_lists_every_record_without_its_abstract(engine):
    printed = json.loads((await report_on(engine)).model_dump_json())
    assert all({"id", "title", "year", "doi", "retracted"} <= record.keys() for record in printed["records"])
    assert not any("abstract" in record for record in printed["records"])
