import pytest

from deepboner.research.privacy import without_identifiers


@pytest.mark.parametrize(
    ("question", "private"),
    [
        ("Maria Okonkwo, DOB 12/03/1961, has gout. What helps?", ["Maria", "Okonkwo", "1961"]),
        ("What helps Mr. Lindqvist (MRN: A-448190) with gout?", ["Lindqvist", "448190"]),
        ("My patient Tomasz, born 3 March 1988, has gout", ["Tomasz", "1988"]),
        ("Priya has gout; NHS number 943 476 5919; priya@example.org", ["Priya", "476", "example"]),
        ("gout drugs for patient: OKONKWO, MARIA, born in 1961", ["OKONKWO", "MARIA", "1961"]),
        ("Which drugs help José Álvarez's gout? Record 00123456", ["José", "Álvarez", "00123456"]),
    ],
)
def test_what_identifies_a_patient_is_removed(question, private):
    public = without_identifiers(question)
    assert "gout" in public
    assert not [word for word in private if word in public]


@pytest.mark.parametrize(
    "question",
    [
        "What existing drugs might help Long COVID fatigue?",
        "What Existing Drugs Might Help Treat Multiple Sclerosis?",
        "Does Lyrica help Ehlers Danlos syndrome since 2020?",
        "Is CYP2D6*4 relevant (p<0.05, PMID 41164784, NCT05430152)? Metformin has 3 trials.",
        "Which JAK Inhibitors help Crohn's Disease?",
    ],
)
def test_an_ordinary_question_is_left_whole(question):
    assert without_identifiers(question) == question
