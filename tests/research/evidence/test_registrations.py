import pytest

from deepboner.research.evidence.records import TrialResult
from tests.research.evidence.papers import asking, candidates, grades, registration


def posted(outcome, drug, placebo, p_value):
    passage = f"{outcome}: Naltrexone {drug}, Placebo {placebo}, p {p_value}"
    result = TrialResult(
        outcome=outcome, passage=passage, groups={"Naltrexone": drug, "Placebo": placebo}, p_value=p_value
    )
    return registration(
        "Naltrexone",
        "Placebo",
        abstract=passage,
        status="COMPLETED",
        randomised=True,
        enrollment=300,
        has_results=True,
        results=[result],
    )


def test_a_trial_is_credited_to_the_drugs_that_it_tests():
    record = registration(
        "Low-dose Naltrexone (LDN)", "Duloxetine", "Famotidine placebo", "Yoga", comparators=["Duloxetine"]
    )
    assert grades(record) == {"naltrexone": "untested"}


def test_a_trial_of_another_condition_or_with_no_intervention_is_not_credited():
    assert grades(registration("Naltrexone", conditions=["Gout"], abstract="Fibromyalgia excludes.")) == {}
    assert grades(registration("Naltrexone", interventional=False)) == {}


def test_the_title_may_narrow_the_registered_condition():
    record = registration("Coenzyme Q10", conditions=["COVID-19"], title="Q10 for long COVID")
    assert grades(record, plan=asking("long COVID")) == {"coenzyme Q10": "untested"}


@pytest.mark.parametrize(
    ("record", "direction", "grade"),
    [
        (posted("Change in pain score", -2.1, -1.0, "<0.001"), "benefit", "moderate"),
        (posted("Quality of life", 70, 60, "0.01"), "benefit", "moderate"),
        (posted("Change in pain score", -1.1, -1.0, "0.62"), "no_effect", "against"),
        (posted("Pain score", 6.5, 5.0, "0.01"), "harm", "against"),
        (posted("Zeta index", 6.5, 5.0, "0.01"), "unclear", "untested"),
        (posted("Pain score", 4.0, 5.0, None), "unclear", "untested"),
    ],
)
def test_posted_results_are_read(record, direction, grade):
    (candidate,) = candidates(record)
    assert (candidate.findings[0].direction, candidate.grade) == (direction, grade)
    assert candidate.findings[0].quote in record.text
