import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from deepboner.research.agents.queries import first_queries
from deepboner.research.agents.question import understand
from deepboner.research.agents.roles import UnclearQuestion


def reading(question):
    plan, _ = understand(question)
    names = [concept and concept.name for concept in (plan.condition, plan.aspect, plan.target)]
    return plan.shape, *names, plan.drugs


@pytest.mark.parametrize(
    ("question", "expected"),
    [
        (
            "What existing drugs might help long COVID fatigue?",
            ("condition", "long COVID", "fatigue", None, []),
        ),
        (
            "What could slow Alzheimer's progression?",
            ("condition", "Alzheimer's disease", "progression", None, []),
        ),
        ("approved medications for fibromyalgia pain", ("condition", "fibromyalgia", "pain", None, [])),
        ("drugs for vitamin A deficiency", ("condition", "vitamin A deficiency", None, None, [])),
        ("Treating depression in Parkinson's", ("condition", "Parkinson's disease", "depression", None, [])),
        ("anything for fatigue in MS?", ("condition", "multiple sclerosis", "fatigue", None, [])),
        ("what helps adhd", ("condition", "attention deficit hyperactivity disorder", None, None, [])),
        ("Which diabetes drugs show promise for cancer treatment?", ("class", "cancer", None, None, [])),
        ("drugs that target beta-amyloid pathways", ("target", None, None, "beta-amyloid", [])),
        ("Does Lyrica help migraine?", ("drug_for_condition", "migraine", None, None, ["pregabalin"])),
        ("What else could metformin be used for?", ("uses_of_drug", None, None, None, ["metformin"])),
        ("colchicine vs naproxen in gout", ("comparison", "gout", None, None, ["colchicine", "naproxen"])),
        ("Alternatives to allopurinol for gout", ("condition", "gout", None, None, [])),
        ("Any drugs for Xia-Gibbs syndrome?", ("condition", "Xia-Gibbs syndrome", None, None, [])),
        (
            "What treats CDKL5 deficiency disorder?",
            ("condition", "CDKL5 deficiency disorder", None, None, []),
        ),
        ("Is CYP2D6*4 relevant to gout drugs (p<0.05)?", ("condition", "gout", None, None, [])),
        (
            "What helps treatment-resistant depression?",
            ("condition", "treatment-resistant depression", None, None, []),
        ),
    ],
)
def test_every_shape_of_question_is_understood(question, expected):
    assert reading(question) == expected


@pytest.mark.parametrize(
    ("question", "notice"),
    [
        ("What helps fibromialgia?", 'I read "fibromialgia" as fibromyalgia.'),
        ("drugs for parkinsens disease", 'I read "parkinsens disease" as Parkinson\'s disease.'),
        ("Does duloxetene help migraine?", 'I read "duloxetene" as duloxetine.'),
    ],
)
def test_a_misspelling_is_mended_in_the_open(question, notice):
    assert understand(question)[1] == [notice]


@pytest.mark.parametrize(
    "question",
    [
        "What is the best pizza in Naples?",
        "Who won the match yesterday?",
        "How do I block spam calls?",
        "What is our target audience?",
        "Write a poem about all the pots in my garden",
        "???",
    ],
)
def test_a_question_that_is_not_biomedical_is_turned_down(question):
    with pytest.raises(UnclearQuestion, match="condition, drug or target"):
        understand(question)


def test_an_overlong_question_is_turned_down_with_the_limit():
    with pytest.raises(UnclearQuestion, match="2,000"):
        understand("gout " * 401)


@pytest.mark.parametrize(
    "name",
    [
        "Developmental and epileptic encephalopathy 2",
        "megalencephalic leukoencephalopathy with subcortical cysts",
        "Ataxia-telangiectasia-like disorder 2",
        "van der Woude syndrome",
    ],
)
def test_a_rare_disease_is_not_taken_for_a_common_one_inside_its_name(name):
    assert reading(f"What might help {name}?") == ("condition", name, None, None, [])


def test_a_form_that_the_vocabulary_lacks_gets_a_search_of_its_own():
    plan, _ = understand("Which combined drugs help tophaceous gout?")
    assert plan.condition.name == "gout"
    assert first_queries(plan)[0].topics[0].name == "tophaceous gout"


def test_a_narrower_condition_is_not_searched_as_its_heading():
    assert "migraine" not in understand("drugs for abdominal migraine")[0].condition.terms


@pytest.mark.parametrize(
    "question",
    [
        "Maria Okonkwo, born 12/03/1961, MRN 4481902, has refractory gout. Which drugs might help?",
        "Which drugs might help Maria Okonkwo's Xia-Gibbs syndrome?",
    ],
)
def test_no_query_holds_a_patients_details(question):
    sent = "".join(query.model_dump_json() for query in first_queries(understand(question)[0]))
    assert not [word for word in ("Maria", "Okonkwo", "1961", "4481902") if word in sent]


@settings(derandomize=True, max_examples=60, deadline=None)
@given(
    st.lists(
        st.sampled_from(["gout", "target", "syndrome", "β", '"', "(", "-induced", "aspirin", "A"]) | st.text()
    )
)
def test_any_text_gives_queries_or_a_clear_refusal(words):
    try:
        plan, _ = understand(" ".join(words))
    except UnclearQuestion as refusal:
        assert str(refusal)
    else:
        assert all(query.condition or query.drug or query.topics for query in first_queries(plan))
