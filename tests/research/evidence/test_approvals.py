import pytest

from deepboner.research.evidence.findings import DrugFacts, Label
from tests.research.evidence.papers import asking, candidates, trial


@pytest.mark.parametrize(
    ("condition", "indications", "approved"),
    [
        ("fibromyalgia", "ZETA is indicated for: • Neuropathic pain (1.1) • Fibromyalgia (1.2)", True),
        ("fibromyalgia", "ZETA is indicated for the treatment of alcohol dependence.", False),
        ("fibromyalgia", "ZETA is indicated for gout. ZETA is not indicated for fibromyalgia.", False),
        ("fibromyalgia", "ZETA is indicated for gout, but is not recommended in fibromyalgia.", False),
        (
            "fibromyalgia",
            "ZETA is indicated for gout. Its effect on fibromyalgia has not been established.",
            False,
        ),
        (
            "fibromyalgia",
            "ZETA is indicated for gout. Limitations of Use: • Not for pain. • Fibromyalgia.",
            False,
        ),
        (
            "type 2 diabetes",
            "ZETA is indicated to improve glycemic control in adults with type 2 diabetes.",
            True,
        ),
        (
            "type 2 diabetes",
            "ZETA is indicated to reduce the risk of stroke in adults with type 2 diabetes.",
            None,
        ),
        ("fibromyalgia", "", None),
    ],
)
def test_approval_for_the_condition_comes_from_the_label(condition, indications, approved):
    facts = {"naltrexone": DrugFacts(approved=True, label=Label(record="label:1", indications=indications))}
    (candidate,) = candidates(
        trial("naltrexone", 100, condition=condition), plan=asking(condition), facts=facts
    )
    assert candidate.approved_for_condition is approved


def test_without_a_label_approval_is_unknown():
    assert candidates(trial("naltrexone", 100))[0].approved_for_condition is None
