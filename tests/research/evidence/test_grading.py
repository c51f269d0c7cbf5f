"""One test for each rule in docs/evidence.md."""

import pytest

from deepboner.research.evidence.classes import find_class
from deepboner.research.evidence.conditions import condition_concept
from deepboner.research.evidence.findings import DrugFacts
from deepboner.research.evidence.grading import grade
from deepboner.research.evidence.reading import read
from deepboner.research.plan import Concept, Plan
from tests.research.evidence.papers import (
    FAILED,
    HARMED,
    asking,
    candidates,
    case_report,
    grades,
    in_mice,
    meta_analysis,
    paper,
    registration,
    trial,
)

DRUG = "naltrexone"
OPEN_LABEL = paper(
    "Naltrexone for fibromyalgia", "In an open-label study, 200 patients took it. Naltrexone reduced pain."
)
COHORT = paper(
    "Naltrexone and fibromyalgia",
    "We studied a retrospective cohort of 9,000 adults. Naltrexone reduced pain.",
)


@pytest.mark.parametrize(
    ("expected", "records"),
    [
        pytest.param("strong", [meta_analysis(DRUG)], id="meta-analysis of trials"),
        pytest.param("strong", [trial(DRUG, 300), trial(DRUG, 250)], id="sizeable trials"),
        pytest.param("moderate", [trial(DRUG, 300)], id="one trial"),
        pytest.param("moderate", [trial(DRUG, 60), trial(DRUG, 70), trial(DRUG, 60)], id="modest trials"),
        pytest.param("moderate", [trial(DRUG, 300), trial(DRUG, 20, FAILED)], id="small null beside a trial"),
        pytest.param("mixed", [trial(DRUG, 300), trial(DRUG, 250, FAILED)], id="trials disagree"),
        pytest.param("weak", [trial(DRUG, 24)], id="small trial"),
        pytest.param("weak", [OPEN_LABEL], id="uncontrolled"),
        pytest.param("weak", [COHORT], id="observational"),
        pytest.param("weak", [case_report(DRUG)], id="case report"),
        pytest.param("weak", [meta_analysis(DRUG, of="cohort studies")], id="meta-analysis of cohorts"),
        pytest.param("weak", [meta_analysis(DRUG, says="might reduce pain")], id="hedged meta-analysis"),
        pytest.param("weak", [trial(DRUG, 300, "In a subgroup of men, {drug} reduced pain.")], id="subgroup"),
        pytest.param("weak", [trial(DRUG, 300, "{Drug} reduced pain from baseline.")], id="within one arm"),
        pytest.param(
            "weak", [trial(DRUG, 300, "{Drug} reduced fatigue, a secondary outcome.")], id="secondary"
        ),
        pytest.param("preclinical", [in_mice(DRUG), in_mice(DRUG)], id="animals"),
        pytest.param("untested", [registration("Naltrexone")], id="registered only"),
        pytest.param("untested", [trial(DRUG, 24, FAILED)], id="small null trial"),
        pytest.param("against", [trial(DRUG, 400, FAILED)], id="large null trial"),
        pytest.param("against", [trial(DRUG, 400, HARMED)], id="worse"),
        pytest.param("against", [trial(DRUG, 2000, FAILED), trial(DRUG, 60)], id="far larger null trial"),
    ],
)
def test_grades(expected, records):
    assert grades(*records) == {DRUG: expected}


def test_a_large_trial_outweighs_any_number_of_case_reports_and_animal_studies():
    anecdotes = [make(DRUG) for make in (case_report, in_mice) for _ in range(30)]
    (candidate,) = candidates(trial(DRUG, 600, FAILED), *anecdotes)
    assert (candidate.grade, candidate.findings[0].size) == ("against", 600)


def test_doing_as_well_as_an_active_comparator_is_not_no_effect():
    def against_duloxetine(result):
        return paper(
            "Naltrexone versus duloxetine for fibromyalgia",
            "METHODS: We randomised 400 adults to naltrexone or duloxetine.",
            f"RESULTS: {result}",
        )

    assert grades(against_duloxetine("Naltrexone was non-inferior to duloxetine."))[DRUG] == "moderate"
    assert set(grades(against_duloxetine("Pain did not differ between the groups (p = 0.7).")).values()) == {
        "untested"
    }


def test_candidates_are_ordered_by_grade_then_weight_then_approval():
    records = [
        trial("aspirin", 500, FAILED),
        registration("Colchicine"),
        in_mice("metformin"),
        trial("agomelatine", 100),
        trial("memantine", 100),
        trial("pregabalin", 180),
        case_report("ketamine"),
    ]
    ordered = candidates(*records, facts={"memantine": DrugFacts(approved=True)})
    assert [candidate.drug for candidate in ordered] == [
        *("pregabalin", "memantine", "agomelatine", "ketamine", "metformin", "colchicine", "aspirin")
    ]


@pytest.mark.parametrize("link", ["preprint", "registration", "doi", "number in the abstract"])
def test_one_study_counts_once(link):
    first, second = trial(DRUG, 300), trial(DRUG, 300)
    registered = registration("Naltrexone")
    if link == "preprint":
        second.kind, second.same_study = "preprint", [first.id]
    elif link == "registration":
        registered.trial.papers = [first.id, second.id]
    elif link == "doi":
        first.doi, second.doi = "10.1/ABC", "10.1/abc"
    else:
        for record in (first, second):
            record.abstract += "\nREGISTRATION: NCT07654321."
    (candidate,) = candidates(first, second, registered)
    assert (candidate.grade, len(candidate.findings)) == ("moderate", 1)
    assert link != "preprint" or candidate.findings[0].record == first.id


def test_a_paper_retracted_after_it_was_read_counts_for_nothing():
    record = trial(DRUG, 300)
    findings = read(record, asking()).findings
    record.standing = "retracted"
    assert findings
    assert grade(asking(), findings, {record.id: record}, {}, {}) == []


def test_a_web_hit_is_never_evidence():
    assert grades(trial(DRUG, 300, kind="web")) == {}


def test_a_stopped_trial_is_not_a_failed_drug():
    stopped = registration("Naltrexone", status="TERMINATED", why_stopped="Funding ended")
    (candidate,) = candidates(stopped)
    assert (candidate.grade, candidate.trials) == ("untested", [stopped.id])


def test_supplements_and_investigational_and_withdrawn_drugs_are_marked():
    records = [trial(drug, 100) for drug in ("melatonin", "zelbotinib", "rofecoxib", "aspirin", "sulpiride")]
    facts = {"rofecoxib": DrugFacts(approved=True, withdrawn="2004"), "aspirin": DrugFacts(approved=True)}
    assert {candidate.drug: candidate.status for candidate in candidates(*records, facts=facts)} == {
        "melatonin": "supplement",
        "zelbotinib": "investigational",
        "rofecoxib": "withdrawn",
        "aspirin": "approved",
        "sulpiride": "unknown",
    }
    approved = grades(*records, facts=facts, plan=asking(approved_only=True))
    assert set(approved) == {"aspirin", "sulpiride"}


def test_a_class_question_keeps_to_its_members():
    plan = asking(shape="class", drug_class=find_class("diabetes drugs")[0])
    assert set(grades(trial("metformin", 100), trial(DRUG, 100), plan=plan)) == {"metformin"}


def test_a_drug_that_the_question_names_is_a_candidate_even_with_no_finding():
    plan = asking(shape="comparison", drugs=[DRUG, "aspirin"])
    assert grades(trial(DRUG, 100), trial("metformin", 100), plan=plan) == {
        DRUG: "moderate",
        "aspirin": "untested",
    }


def test_other_uses_of_a_drug_are_graded_one_condition_at_a_time():
    records = [trial("metformin", 200, condition="gout"), trial("metformin", 400, FAILED), trial(DRUG, 100)]
    found = candidates(*records, plan=Plan(shape="uses_of_drug", drugs=["metformin"]))
    assert [(c.drug, c.condition, c.grade) for c in found] == [
        ("metformin", "gout", "moderate"),
        ("metformin", "fibromyalgia", "against"),
    ]


def test_a_target_question_keeps_to_drugs_that_a_record_ties_to_the_target():
    tied = trial(DRUG, 100)
    tied.abstract = "BACKGROUND: Naltrexone blocks TLR4.\n" + tied.abstract
    plan = Plan(shape="target", target=Concept(name="TLR4"))
    assert set(grades(tied, trial("metformin", 100), plan=plan)) == {DRUG}


def test_evidence_from_a_similar_condition_is_indirect_and_comes_last():
    plan = asking(similar=[condition_concept("gout")])
    found = candidates(trial("colchicine", 900, condition="gout"), in_mice(DRUG), plan=plan)
    assert [(c.drug, c.indirect) for c in found] == [
        (DRUG, None),
        ("colchicine", "studied in gout, a similar condition"),
    ]
