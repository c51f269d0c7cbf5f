import json
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from deepboner.research.genetics.errors import CaseError

SEIZURE, ATAXIA, SCOLIOSIS = "HP:0001250", "HP:0001251", "HP:0002650"
EXPECTED = {SEIZURE: True, ATAXIA: False, SCOLIOSIS: True}


def terms(case):
    return {term.id: term.present for term in case.terms}


@pytest.mark.parametrize(
    "spelling",
    [
        *("hp:0001250", "HP_0001250", "HP0001250", "HPO:0001250", "HP 0001250", "HP: 0001250", "HP:1250"),
        *("HP-0001250", "_HP:0001250_", "`HP:0001250`", "HP\\_0001250", "HP：0001250", '["HP:0001250"]'),
        "http://purl.obolibrary.org/obo/HP_0001250",
        "<https://hpo.jax.org/browse/term/HP:0001250>",
        "<http://HP:0001250|HP:0001250>",
        "HP:<tel:0001250|0001250>",
    ],
)
def test_ids_in_any_usual_spelling(geneticist, spelling):
    assert terms(geneticist.open(spelling)) == {SEIZURE: True}


def test_old_ids_are_followed_and_unknown_ones_named(geneticist):
    retired = next(iter(geneticist.ontology.retired))
    case = geneticist.open(f"HP:0004715, HP:9999999, HP:0000006, {retired}, {SEIZURE}")
    assert terms(case) == {"HP:0000003": True, SEIZURE: True}
    notices = " ".join(case.notices)
    assert "Not in HPO 2025-01-16, and left out: HP:9999999" in notices
    assert "HP:0004715 is now HP:0000003" in notices
    assert f"{retired} is obsolete" in notices
    assert "Autosomal dominant inheritance is not a clinical finding" in notices


@pytest.mark.parametrize(
    "text",
    [
        "HP:0001250, no HP:0001251, HP:0002650",
        "HP:0001250 HP:0002650 without HP:0001251",
        "Absent: HP:0001251\nPresent: HP:0001250, HP:0002650",
        "Observed\nHP:0001250 Seizure\nHP:0002650 Scoliosis\n\nExcluded\nHP:0001251 Ataxia\n",
        "Seizures (HP:0001250), no ataxia (HP:0001251), scoliosis (HP:0002650)",
        "fits (HP:0001250), no unsteadiness (HP:0001251), and scoliosis",
        "HP:0001251 (absent), HP:0001250, HP:0002650",
        "HP:0001250 Seizure: yes\nHP:0001251 Ataxia: no\nHP:0002650 Scoliosis: yes",
        "- HP:0001250\n- NOT HP:0001251\n- HP:0002650",
        "Excluded: HP:0001251. She has seizures and HP:0002650.",
        "no HP:0001251, scoliosis, seizures",
        "Case no: 12\nHP:0001250 HP:0002650\nPertinent negatives: HP:0001251",
        "ataxia absent\nHP:0001250\nHP:0002650",
        "no ataxia and HP:0001250, HP:0002650",
        "Please help! HP:0001250 HP:0002650, no history of HP:0001251",
        "present: HP:0001250 HP:0002650 absent: HP:0001251",
        'With scoliosis: ```{"phenotypicFeatures": [{"type": {"id": "HP:0001250"}}, '
        '{"type": {"id": "HP:0001251"}, "excluded": true}]}```',
    ],
)
def test_ids_are_absent_where_the_text_says_so(geneticist, text):
    assert terms(geneticist.open(text)) == EXPECTED


@pytest.mark.parametrize(
    "label", ["Absent speech (HP:0001344)", "HP:0001344 Absent speech", "absent language (HP:0001344)"]
)
def test_absent_in_a_label_negates_nothing(geneticist, label):
    assert terms(geneticist.open(f"{label}, {SEIZURE}")) == {"HP:0001344": True, SEIZURE: True}


@pytest.mark.parametrize(
    "table",
    [
        "hpo_id,label,status\nHP:0001250,Seizure,present\nHP:0001251,Ataxia,absent\nHP:0002650,Scoliosis,Present",
        "Clinic list\r\n\r\nHPO ID;Present?\r\nHP:0001250;Yes\r\n;\r\nHP:0001251;No\r\nHP:0002650;Y\r\n",
        "id\texcluded\nHP:0001250\tFALSE\nHP:0001251\tTRUE\nHP:0002650\t\n",
        "Term,Present,Absent\nseizures,x,\nataxia,,x\nscoliosis,x,",
        "Present,Absent\nHP:0001250,HP:0001251\nHP:0002650,",
        "Present,Absent\nseizures,ataxia\nscoliosis,",
        "HPO,Present/absent,Comment\n1250,+,no fever\n1251,-,\n2650,+,",
        "HP:0001250,1\nHP:0001251,0\nHP:0002650,1",
        "HP:0001250\tSeizure\nHP:0001251\tAtaxia\tNOT\nHP:0002650\tScoliosis",
        "patient,HP:0001250,HP:0001251,HP:0002650\nA,1,0,1",
        "Finding,Not present\nSeizure,no\nAtaxia,yes\nScoliosis,no",
        "HPO,Befund\nHP:0001250,present\nHP:0001251,absent\nHP:0002650,present",
        "| HPO id | Status |\n|---|---|\n| HP:0001250 | observed |\n"
        "| HP:0001251 | excluded |\n| HP:0002650 | observed |",
    ],
)
def test_term_lists_as_people_write_them(geneticist, table):
    for encoding in ("utf-8-sig", "utf-16"):
        assert terms(geneticist.open(files=[("terms.csv", table.encode(encoding))])) == EXPECTED


def test_rows_that_are_not_used_are_named(geneticist):
    case = geneticist.open(files=[("a.csv", b"term,status\nseizures,yes\nataxia,unknown\nqwzx,yes")])
    assert terms(case) == {SEIZURE: True}
    assert [notice[-2:] for notice in case.notices] == ["3.", "4."]


@pytest.mark.parametrize("flag", ["excluded", "negated"])
def test_phenopackets_of_both_versions(geneticist, flag):
    features = [{"type": {"id": id}, flag: not present} for id, present in EXPECTED.items()]
    packet = {"subject": {"id": "Jane Roe", "sex": "FEMALE"}, "phenotypicFeatures": features}
    for content in (packet, {"proband": packet}):
        case = geneticist.open(files=[("upload", json.dumps(content).encode())])
        assert (terms(case), case.sex) == (EXPECTED, "female")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"hpo,status\nHP:0001250,perhaps", "Row 2, column 2"),
        (b"hpo,checked\nHP:0001250,yes\nHP:0001251,no", "Column 2"),
        (b"patient,hpo\nA,HP:0001250\nB,HP:0001251", "several patients"),
        (b'{"members": [{}, {}]}', "cohort"),
        (b'{"phenotypicFeatures": [{"type": ', "cannot be read"),
        (b'{"a": ' + b"[" * 5000, "cannot be read"),
        (b"PK\x03\x04", "Office file"),
        (b"", "empty"),
        (b"word " * 50_000, "200,000"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_file_that_cannot_be_used_is_refused_with_the_cause(geneticist, content, message):
    with pytest.raises(CaseError, match=message) as refusal:
        geneticist.open(files=[("Jane Roe.txt", content)])
    assert "Roe" not in str(refusal.value)


PIECES = [
    SEIZURE,
    "HP:",
    "no ",
    "absent",
    "hpo",
    "status",
    "yes",
    "1",
    ",",
    "\t",
    "\n",
    '"',
    "{",
    "|",
    "İ",
    "²",
]


@settings(derandomize=True, max_examples=80, deadline=None)
@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=3), max_size=25).map("".join))
def test_any_text_gives_known_terms_or_a_refusal(geneticist, text):
    with suppress(CaseError):
        assert all(geneticist.ontology.is_phenotype(term.id) for term in geneticist.open(text).terms)


@pytest.mark.data
def test_published_phenopackets(geneticist, data):
    paths = list((data / "rare" / "phenopackets").iterdir())
    assert len(paths) == 5
    for path in paths:
        features = json.loads(path.read_text())["phenotypicFeatures"]
        listed = {geneticist.ontology.current(f["type"]["id"]): not f.get("excluded") for f in features}
        listed.pop(None, None)
        assert terms(geneticist.open(files=[(path.name, path)])) == listed


@pytest.mark.parametrize(
    ("text", "sex"),
    [("3yo F with ataxia", "female"), ("8M, ataxia", "male"), ("Born at term to a healthy woman", None)],
)
def test_the_sex_is_the_patients_own(geneticist, text, sex):
    assert geneticist.open(text).sex == sex
