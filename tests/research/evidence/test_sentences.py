from hypothesis import given, settings
from hypothesis import strategies as st

from deepboner.research.evidence.reading import read
from deepboner.research.evidence.sentences import sentences
from tests.research.evidence.papers import asking, paper

_PIECES = (
    "Naltrexone|placebo|fibromyalgia|reduced|pain|did not|(|)|[|,|;|. |\n|RESULTS: |p<0.05|95% CI 0.2 to 1|"
    "vs.|than|but not|and|İ|–|40 patients|randomised|5 mg|was|LDN|-induced|more|improved"
)
texts = st.lists(st.sampled_from(_PIECES.split("|")) | st.text(max_size=4), max_size=40).map(" ".join)


def test_sentences_know_their_section_and_survive_abbreviations():
    record = paper(
        "A trial",
        "BACKGROUND: Pain is common. METHODS: Drug vs. Placebo, e.g. 2.5 mg.",
        "RESULTS: Pain fell (P = .04). Sleep did not.",
        "CONCLUSIONS: It works.",
    )
    assert [(sentence.section, sentence.text) for sentence in sentences(record)] == [
        ("title", "A trial"),
        ("background", "Pain is common."),
        ("methods", "Drug vs. Placebo, e.g. 2.5 mg."),
        ("results", "Pain fell (P = .04)."),
        ("results", "Sleep did not."),
        ("conclusion", "It works."),
    ]


@settings(derandomize=True, deadline=None, max_examples=150)
@given(texts, texts, texts)
def test_any_text_is_read_into_verbatim_passages(title, abstract, full_text):
    record = paper(title, abstract, full_text=full_text)
    for number, sentence in enumerate(sentences(record)):
        assert (sentence.number, sentence.text) == (number, record.text[sentence.start : sentence.end])
    for finding in read(record, asking()).findings:
        for passage in (finding.quote, finding.outcome, finding.comparator, finding.dose, finding.effect):
            assert (passage or "") in record.text
