"""Wordings that once made a working drug look useless, or a useless one look proven."""

from datetime import UTC, datetime

import pytest

from deepboner.research.agents.judge import judge
from deepboner.research.agents.writer import answer
from deepboner.research.evidence.reading import read
from deepboner.research.plan import Concept, Plan
from deepboner.research.state import State
from tests.research.evidence.papers import (
    FAILED,
    HELPED,
    asking,
    candidates,
    directions,
    grades,
    paper,
    trial,
)

NOW = datetime(2025, 1, 1, tzinfo=UTC)
METHODS = "METHODS: We randomly assigned 400 adults with fibromyalgia to naltrexone or placebo."
WORKED = "Naltrexone significantly reduced pain compared with placebo (p = 0.001)."


def test_a_closing_remark_on_a_lesser_measure_does_not_undo_the_result():
    record = paper(
        "Naltrexone for fibromyalgia",
        METHODS,
        f"RESULTS: {WORKED} Naltrexone significantly reduced disability compared with placebo (p = 0.01).",
        "CONCLUSIONS: Naltrexone had no effect on quality of life.",
    )
    assert directions(record) == {"naltrexone": "benefit"}


@pytest.mark.parametrize(
    "result",
    [
        "Pain remained unchanged in the placebo group.",
        "Naltrexone once and twice daily gave similar placebo-adjusted reductions in pain.",
        "Pain-free days were more frequent with naltrexone than with placebo (p = 0.02).",
    ],
)
def test_these_are_no_failure(result):
    assert directions(trial("naltrexone", 400, result)).get("naltrexone") not in ("no_effect", "harm")


def test_a_trial_on_one_symptom_of_a_syndrome_is_no_side_study():
    record = paper(
        "Naltrexone for fatigue in Gulf War syndrome: a randomised controlled trial",
        "METHODS: We randomly assigned 400 adults with Gulf War syndrome to naltrexone or placebo.",
        "RESULTS: Naltrexone significantly reduced fatigue compared with placebo (p = 0.001).",
    )
    (finding,) = read(record, Plan(condition=Concept(name="Gulf War syndrome"))).findings
    assert (finding.direction, finding.caveats) == ("benefit", [])


def test_the_name_of_an_outcome_is_no_result():
    result = (
        "For the primary outcome of an important improvement in self-reported pain, "
        "the difference between naltrexone and placebo was not significant (p = 0.08)."
    )
    assert directions(trial("naltrexone", 400, result)) == {"naltrexone": "no_effect"}


@pytest.mark.parametrize(
    "title",
    [
        "Pregabalin with or without exercise for fibromyalgia",
        "Pregabalin versus pregabalin plus naltrexone for fibromyalgia",
        "Effect of exercise in women with fibromyalgia taking pregabalin",
    ],
)
def test_a_drug_that_every_arm_took_has_not_failed(title):
    record = paper(
        title,
        "METHODS: We randomly assigned 400 adults with fibromyalgia, and all received pregabalin.",
        "CONCLUSIONS: Pain did not differ between the groups.",
    )
    assert grades(record).get("pregabalin", "untested") == "untested"


@pytest.mark.parametrize(
    "title",
    ["Naltrexone for chronic migraine", "Sleep as a marker of outcome in fibromyalgia: a naltrexone trial"],
)
def test_a_trial_about_something_else_is_weak_evidence(title):
    result = "RESULTS: Naltrexone significantly improved fibromyalgia compared with placebo (p = 0.01)."
    assert grades(paper(title, METHODS, result)) == {"naltrexone": "weak"}


def test_an_untested_may_is_weak_evidence():
    record = paper("Naltrexone for fibromyalgia", METHODS, "CONCLUSIONS: Naltrexone may reduce pain.")
    assert grades(record) == {"naltrexone": "weak"}


def test_a_side_effect_that_is_rarer_than_a_rivals_is_not_treated():
    record = paper(
        "Loratadine or pseudoephedrine for rhinitis",
        "METHODS: We randomly assigned 400 adults to loratadine or pseudoephedrine.",
        "RESULTS: Loratadine caused significantly less insomnia than pseudoephedrine.",
    )
    assert "benefit" not in directions(record, asking("insomnia")).values()


def test_failing_to_prevent_does_not_contradict_treating():
    prevention = paper(
        "Naltrexone for the prevention of fibromyalgia",
        METHODS,
        "CONCLUSIONS: Naltrexone did not reduce the incidence of fibromyalgia compared with placebo.",
    )
    assert grades(prevention) == {"naltrexone": "against"}
    assert grades(prevention, trial("naltrexone", 200)) == {"naltrexone": "moderate"}


def test_a_small_null_trial_does_not_lift_a_drug_above_an_untried_one():
    named = paper("Fibromyalgia", "Duloxetine is approved for the treatment of fibromyalgia.")
    assert [c.drug for c in candidates(trial("naltrexone", 40, FAILED), named)] == [
        "duloxetine",
        "naltrexone",
    ]


def test_the_effect_shown_is_that_of_the_outcome_shown():
    result = (
        "Naltrexone had a protective effect against cough (RR 0.71; 95% CI 0.60 to 0.88) "
        "and fatigue (RR 0.94; 95% CI 0.90 to 0.98)."
    )
    (finding,) = read(trial("naltrexone", 400, result), asking(aspect=Concept(name="fatigue"))).findings
    assert finding.outcome.endswith("fatigue")
    assert finding.effect == "RR 0.94; 95% CI 0.90 to 0.98"


def test_a_code_name_joins_the_drug_that_stands_in_brackets_after_it():
    record = paper(
        "XYZ123 (naltrexone) for fibromyalgia",
        "METHODS: We randomly assigned 400 adults with fibromyalgia to XYZ123 5 mg or placebo.",
        "RESULTS: " + HELPED.format(Drug="XYZ123"),
    )
    assert directions(record) == {"naltrexone": "benefit"}


def test_one_use_is_listed_under_one_name():
    result = "{Drug} reduced HbA1c more than placebo (p = 0.001)."
    records = [trial("metformin", 400, result, name) for name in ("type 2 diabetes", "diabetes")]
    uses = candidates(*records, plan=Plan(shape="uses_of_drug", drugs=["metformin"]))
    assert [use.condition for use in uses] == ["type 2 diabetes"]


def test_a_trial_stopped_for_futility_has_failed_whatever_its_exploratory_analyses():
    record = paper(
        "Naltrexone for fibromyalgia",
        METHODS,
        "RESULTS: The study was halted early for futility.",
        "CONCLUSIONS: Exploratory analyses suggest that naltrexone improved pain at higher doses.",
    )
    assert grades(record) == {"naltrexone": "against"}


def test_a_drug_that_the_title_condemns_shows_no_benefit():
    record = paper("Naltrexone impairs recovery in fibromyalgia", METHODS, f"RESULTS: {WORKED}")
    assert directions(record)["naltrexone"] != "benefit"


def test_a_comparator_that_follows_a_decimal_is_still_the_comparator():
    record = paper(
        "Naltrexone for fibromyalgia",
        "METHODS: We randomly assigned 400 adults with fibromyalgia to naltrexone or aspirin.",
        "RESULTS: Pain improved in 23.8% of naltrexone-treated patients compared with 4.8% of "
        "aspirin-treated patients (p = 0.002).",
    )
    assert directions(record)["naltrexone"] == "benefit"
    assert directions(record).get("aspirin") != "benefit"


@pytest.mark.parametrize("people", ["adults without migraine or fibromyalgia", "fibromyalgia-like pain"])
def test_a_condition_that_the_patients_lack_gives_no_finding(people):
    assert not directions(paper(f"Naltrexone in {people}", f"RESULTS: {WORKED}"))


def test_the_target_of_rapamycin_is_no_drug():
    record = paper(
        "Signalling in fibromyalgia",
        "We studied the mammalian target of rapamycin (mTOR) in 40 patients with fibromyalgia.",
        "Blocking mTOR significantly reduced pain.",
    )
    assert not directions(record)


def test_the_answer_says_when_its_best_study_is_of_prevention():
    record = paper("Naltrexone for the prevention of fibromyalgia", METHODS, f"RESULTS: {WORKED}")
    assert "about prevention, not treatment" in answer(asking(), candidates(record))[-1].text


def test_a_drug_that_failed_once_is_searched_for_again():
    verdict = judge(
        State(question="q", started=NOW, plan=asking()), candidates(trial("naltrexone", 400, FAILED))
    )
    assert [query.drug.name for query in verdict.queries if query.focus == "randomised"] == ["naltrexone"]
