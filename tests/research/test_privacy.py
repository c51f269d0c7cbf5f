import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from deepboner.research.privacy import for_hosted_model, without_identifiers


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


@pytest.mark.parametrize(
    ("question", "private"),
    [
        ("my patient maria okonkwo has gout, what helps?", ["maria", "okonkwo"]),
        ("pt: okonkwo, maria. gout drugs?", ["okonkwo", "maria"]),
        ("what helps mrs lindqvist with her gout", ["lindqvist"]),
        ("gout drugs for tomasz nowak, dob 3 3 1988", ["tomasz", "nowak", "1988"]),
        ("tomasz nowak (mrn 44819) has gout", ["tomasz", "nowak", "44819"]),
        ("a boy called wei with gout; hospital number RX-20931", ["wei", "20931"]),
        ("patient priya nair has gout. Would colchicine suit priya?", ["priya", "nair"]),
        ("What helps Priya's gout?", ["Priya"]),
        ("Which drugs for Łukasz Şahin with gout? Date of birth: 03MAR1988", ["Łukasz", "Şahin", "1988"]),
        (
            "Anna van der Meulen, 54F, gout, 12 Harbour Street, +44 20 7946 0958",
            ["Anna", "Meulen", "Harb", "79"],
        ),
        ("Mrs May has gout. Born March 3rd, 1950", ["May", "1950", "3rd"]),
        ("Gout in John Q. O'Leary-Smith, MR# 55-01-22", ["John", "Leary", "55"]),
        ("Sean, 54, has gout", ["Sean"]),
    ],
)
def test_a_cue_gives_away_a_name_in_any_case(question, private):
    public = without_identifiers(question)
    assert "gout" in public.lower()
    assert not [word for word in private if word in public]


@pytest.mark.parametrize(
    "question",
    [
        "My patient has gout and cannot take colchicine. What else is there?",
        "my patient developed gout after starting diuretics",
        "What helps MS fatigue? Are MR antagonists useful?",
        "Which drugs improve patient reported outcomes in lupus?",
        "Treatments for Xia Gibbs syndrome or Bosch Boonstra Schaaf syndrome",
        "Drugs that target the JAK STAT pathway in a patient with alopecia",
        "What helps Alzhiemer's agitation?",
        "Is a drug called naltrexone any use in children born preterm?",
        "What did Younger 2013 find, in doi 10.1002/art.37734123?",
        "Oxidative Stress In Sepsis",
    ],
)
def test_clinical_wording_is_not_taken_for_a_name(question):
    assert without_identifiers(question) == question


def test_a_hosted_model_gets_only_vocabulary_from_a_question_about_one_person():
    question = "Our 54-year-old baker from tromsø, known as bibi, has gout. Does metformin help?"
    shown = for_hosted_model(question)
    assert "gout" in shown and "metformin help" in shown
    assert not [word for word in ("54", "baker", "tromsø", "bibi") if word in shown]
    assert for_hosted_model("¿Qué fármacos ayudan en la gota?") == "¿Qué fármacos ayudan en la gota?"


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.text(max_size=80))
def test_a_record_number_goes_whatever_comes_before_it(text):
    assert "4481907" not in without_identifiers(f"{text} MRN 4481907 has gout")
