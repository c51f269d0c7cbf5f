import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from deepboner.research.evidence.classes import find_class, in_class, members
from deepboner.research.evidence.drugs import closest_drug, find_drugs, generic_name, other_names
from deepboner.research.evidence.mentions import drugs_in
from tests.research.evidence.papers import paper


def names(text):
    return [mention.drug for mention in find_drugs(text)]


def named_in(*text):
    return {mention.drug for mention in drugs_in(paper(*text))}


@pytest.mark.parametrize(
    ("name", "generic"),
    [
        ("Lyrica", "pregabalin"),
        ("NALTREXONE HYDROCHLORIDE", "naltrexone"),
        ("CoQ10", "coenzyme Q10"),
        ("ubidecarenone", "coenzyme Q10"),
        ("acetylsalicylic acid", "aspirin"),
        ("paracetamol", "acetaminophen"),
        ("norethisterone", "norethindrone"),
        ("lecanemab-irmb", "lecanemab"),
        ("Paxlovid", "nirmatrelvir"),
        ("co-trimoxazole", "trimethoprim/sulfamethoxazole"),
        ("serotonin", None),
        ("analgesics", None),
        ("amlodipine and benazepril", None),
        ("", None),
    ],
)
def test_a_drug_has_one_name(name, generic):
    assert generic_name(name) == generic


@pytest.mark.parametrize(
    "text",
    [
        "Antidepressants, statins and opioids were stopped in April.",
        "Serotonin, dopamine, cortisol and cholesterol were measured.",
        "Insulin resistance, serum zinc and vitamin A deficiency.",
        "Streptozotocin was dissolved in saline, and luminal water was a precipitant.",
    ],
)
def test_classes_body_chemicals_reagents_and_words_are_not_drugs(text):
    assert names(text) == []


def test_a_drug_that_no_dictionary_has_is_known_by_its_stem():
    assert names("Quorivastatin or zelbotinib") == ["quorivastatin", "zelbotinib"]


def test_a_misprint_is_not_a_new_drug():
    assert names("lisonopril") == ["lisinopril"]
    assert closest_drug("metfromin") == "metformin"
    assert closest_drug("medicine") is None


def test_a_natural_substance_counts_only_when_it_was_given():
    assert named_in("Sleep in shift workers", "Melatonin and testosterone fell at night.") == set()
    assert named_in("Sleep in shift workers", "Adults received melatonin 3 mg.") == {"melatonin"}


def test_an_abbreviation_that_the_abstract_defines_is_the_drug():
    record = paper("A trial", "Low-dose naltrexone (LDN) was given. LDN helped.")
    assert [(record.text[m.start : m.end], m.drug) for m in drugs_in(record)] == [
        ("naltrexone", "naltrexone"),
        ("LDN", "naltrexone"),
    ]


def test_a_code_is_a_drug_only_when_it_was_given():
    text = "Adults received QX-4410 20 mg or placebo in NCT01234567. HEK293 cells were used."
    assert named_in("A trial", text) == {"QX4410"}
    assert other_names("QX4410") == ["QX-4410"]


@pytest.mark.parametrize(
    ("question", "words", "member"),
    [
        ("Which diabetes drugs help cancer?", "diabetes drugs", "metformin"),
        ("Do statins slow dementia?", "statins", "simvastatin"),
        ("GLP-1 agonists for addiction", "GLP-1 agonists", "semaglutide"),
        ("beta-blockers in melanoma", "beta-blockers", "propranolol"),
    ],
)
def test_a_class_is_found_with_its_members(question, words, member):
    concept, start, end = find_class(question)
    assert question[start:end] == words
    assert member in members(concept)
    assert not in_class("naltrexone", concept)


@pytest.mark.parametrize("question", ["drugs for statin-induced myopathy", "drugs for opioid use disorder"])
def test_a_class_inside_the_name_of_a_condition_is_not_asked_about(question):
    assert find_class(question) is None


@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.text(max_size=40), st.text(max_size=40))
def test_offsets_hold_whatever_surrounds_a_name(before, after):
    text = f"{before} ; Metformin ; {after}"
    assert "Metformin" in [text[mention.start : mention.end] for mention in find_drugs(text)]
