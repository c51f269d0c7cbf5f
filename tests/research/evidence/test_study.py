import pytest

from deepboner.research.evidence.study import describe_study
from tests.research.evidence.papers import paper


@pytest.mark.parametrize(
    ("abstract", "design", "species", "size"),
    [
        ("Of 900 patients screened, 412 were randomised.", "randomised_trial", "human", 412),
        ("One hundred and twenty-six women were randomly assigned.", "randomised_trial", "human", 126),
        ("Adults were randomised to drug (n = 40) or placebo (n = 38).", "randomised_trial", "human", 78),
        ("We randomised 1,204 type 2 diabetic patients for 52 weeks.", "randomised_trial", "human", 1204),
        (
            "In this meta-analysis of 12 trials with 3,100 patients, RR was 0.8 (95% CI 0.7-0.9).",
            "meta_analysis",
            "human",
            3100,
        ),
        ("We studied a retrospective cohort of 5,000 adults.", "observational", "human", 5000),
        (
            "In an open-label study, 18 patients took it. Randomised trials are needed.",
            "uncontrolled_study",
            "human",
            18,
        ),
        ("We report a 61-year-old man who recovered.", "case_report", "human", 1),
        ("This review covers randomised trials in patients.", "review", "human", None),
        ("Forty rats were randomised to drug or vehicle.", "laboratory", "animal", None),
        ("Growth of two cell lines was measured in vitro.", "laboratory", "cells", None),
    ],
)
def test_design_species_and_size_come_from_the_wording(abstract, design, species, size):
    study = describe_study(paper("A paper", abstract))
    assert (study.design, study.species, study.size) == (design, species, size)


def test_a_publication_type_is_believed():
    record = paper("A paper", "We treated 80 adults.", publication_types=["Randomized Controlled Trial"])
    assert describe_study(record).design == "randomised_trial"
