import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from deepboner.research.changes.identifiers import as_written, identifiers_in


@pytest.mark.parametrize(
    ("text", "ids"),
    [
        ("PMID: 123, pmid#456 and 12345678.", ["pmid:123", "pmid:456", "pmid:12345678"]),
        ("<https://pubmed.ncbi.nlm.nih.gov/12345678/?from=x>", ["pmid:12345678"]),
        ("https://clinicaltrials.gov/study/NCT01234567 or nct 01234567", ["nct:NCT01234567"]),
        ("(doi:10.1016/S0140-6736(20)30183-5).", ["doi:10.1016/s0140-6736(20)30183-5"]),
        ("https://www.nejm.org/doi/full/10.1056/NEJMoa2021436", ["doi:10.1056/nejmoa2021436"]),
        ("https://doi.org/10.1002%2Fart.12345678", ["doi:10.1002/art.12345678"]),
        ("300 mg in 2019, n = 12000, p = 0.0000001", []),
    ],
)
def test_identifiers_are_read_as_people_paste_them(text, ids):
    assert identifiers_in(text) == ids


@settings(derandomize=True, max_examples=100, deadline=None)
@given(
    st.from_regex(
        r"pmid:[1-9][0-9]{0,8}|nct:NCT[0-9]{8}|doi:10\.[0-9]{4}/[a-z0-9.-]{0,9}[a-z0-9]", fullmatch=True
    )
)
def test_an_identifier_can_be_typed_back_as_it_was_shown(record_id):
    assert identifiers_in(f"exclude {as_written(record_id)}, please") == [record_id]
