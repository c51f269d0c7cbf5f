import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from deepboner.research.genetics.text.reader import MOST_CHARACTERS, TextTooLong


def names(reader, text):
    return "; ".join(("" if term.present else "no ") + term.name for term in reader.read(text))


@pytest.mark.parametrize(
    "text",
    [
        "hand apraxia, progressive language deterioration, stereotypical hand wringing, "
        "breath-holding spell, hyperventilation",
        "A girl of three who lost purposeful hand use, with progressive loss of language, repetitive hand "
        "wringing, breath-holding spells and episodes of hyperventilation.",
        "She has lost purposeful use of her hands and her speech has deteriorated. She wrings her hands, has "
        "breath-holding episodes and hyperventilates when awake.",
        "Loss of purposeful hand skills; language regression; handwringing; breath holding; "
        "hyperventilating.",
    ],
)
def test_five_findings_in_any_wording(reader, text):
    found = [term.id for term in reader.read(text) if term.present]
    assert found == ["HP:0032588", "HP:0007064", "HP:0012171", "HP:6000950", "HP:0002883"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("The neck is short.", "Short neck"),
        ("SEIZURES AND CATARACTS", "Seizure; Cataract"),
        ("He is hypotonic and microcephalic.", "Hypotonia; Microcephaly"),
        ("Anaemia, diarrhoea and generalised oedema", "Anemia; Diarrhea; Generalized edema"),
        (
            "SNHL, FTT and a VSD",
            "Sensorineural hearing impairment; Failure to thrive; Ventricular septal defect",
        ),
        ("CK was markedly raised.", "Elevated circulating creatine kinase concentration"),
        ("a pre-auricular pit", "Preauricular pit"),
        ("hepatomegally", "Hepatomegaly"),
        ("rod-cone dystrophy", "Rod-cone dystrophy"),
        ("cone-rod dystrophy", "Cone/cone-rod dystrophy"),
        ("Long fingers and toes on both sides", "Long fingers; Long toe"),
        ("Long fingers and short toes", "Long fingers; Short toe"),
        ("palmar and plantar pits", "Palmar pits; Plantar pits"),
        ("cleft lip and palate", "Cleft lip; Cleft palate"),
        ("Ears: small, cupped", "Microtia; Cupped ear"),
        ("low-set posteriorly rotated ears", "Low-set ears; Posteriorly rotated ears"),
        ("ear anomalies", "Abnormality of the ear"),
        ("A floppy infant. Fits since age 2.", "Hypotonia; Seizure"),
        ("He was very floppy and has had frequent fits", "Hypotonia; Seizure"),
        ("The picture fits. Which gene fits? She is fit. Fits of pique. His ears are floppy.", ""),
        ("Clumsy, Gowers +ve, plantars upgoing", "Clumsiness; Gowers sign; Babinski sign"),
        ("a tiny sacral dimple", "Sacral dimple"),
        ("no cataract\nhypotonia\nseizures", "no Cataract; Hypotonia; Seizure"),
        (
            "When she was examined in the clinic last week we noted that she had short\nstature.",
            "Short stature",
        ),
    ],
)
def test_wording(reader, text, expected):
    assert names(reader, text) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("No seizures, ataxia, hypotonia and scoliosis.", "no Seizure; Ataxia; Hypotonia; Scoliosis"),
        ("No seizures, ataxia or hypotonia. Scoliosis.", "no Seizure; no Ataxia; no Hypotonia; Scoliosis"),
        ("No history of seizures, ataxia, tremor.", "no Seizure; no Ataxia; no Tremor"),
        ("She doesn't have ataxia but has a tremor.", "no Ataxia; Tremor"),
        ("No fever and has a cough.", "no Fever; Cough"),
        ("Denies headache, vertigo", "no Headache; no Vertigo"),
        ("Ataxia, tremor and nystagmus were absent.", "no Ataxia; no Tremor; no Nystagmus"),
        ("Ataxia: none. Tremor was not seen.", "no Ataxia; no Tremor"),
        ("Cardiomyopathy was ruled out.", "no Cardiomyopathy"),
        ("Absence of seizures.", "no Seizure"),
        ("Absence seizures.", "Generalized non-motor (absence) seizure"),
        ("Reflexes were absent.", "Areflexia"),
        ("She has no speech.", "Absent speech"),
        ("No speech delay.", "no Delayed speech and language development"),
        ("Migraine without aura", "Migraine without aura"),
        ("No improvement in the spasticity.", "Spasticity"),
        ("Her gait is normal.", "no Gait disturbance"),
        ("Normal pressure hydrocephalus", "Normal pressure hydrocephalus"),
        ("No seizures at first. Later, tonic seizures.", "Tonic seizure"),
        ("The test was negative.", ""),
        ("Pertinent negatives: seizures, ataxia.\nPtosis", "no Seizure; no Ataxia; Ptosis"),
        ("Absent: seizures; ataxia; Present: ptosis", "no Seizure; no Ataxia; Ptosis"),
        ("Ptosis\nExcluded:\n- seizures\n- ataxia\n\nTremor", "Ptosis; no Seizure; no Ataxia; Tremor"),
        ("Not present:\nataxia\nShe has a tremor.", "no Ataxia; Tremor"),
        ("Absent reflexes: both legs. Findings: ataxia", "Areflexia; Ataxia"),
        ("Nystagmus -ve. No fits.", "no Nystagmus; no Seizure"),
        ("Development initially normal, now delayed.", "Global developmental delay"),
        ("Ataxia, ?autism. Query seizures. Tremor? Ptosis.", "Ataxia; Tremor; Ptosis"),
        ("MRI to rule out hydrocephalus. At risk of cardiomyopathy.", ""),
    ],
)
def test_negation(reader, text, expected):
    assert names(reader, text) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Her mother has epilepsy and her brother has autism, but she has ataxia.", "Ataxia"),
        ("Family history: deafness, cataracts.\nExamination: ptosis.", "Ptosis"),
        ("Epilepsy in a maternal uncle.", ""),
        ("Maternal diabetes, polyhydramnios", "Polyhydramnios"),
        ("His mother noticed a tremor.", "Tremor"),
        ("Born to a mother with epilepsy, he had hypotonia.", "Hypotonia"),
        ("The first child of unrelated parents presented with ataxia.", "Ataxia"),
        ("She and her sister have ataxia.", "Ataxia"),
        ("Like his brother, he has ptosis.", "Ptosis"),
    ],
)
def test_relatives_findings_are_not_the_patients(reader, text, expected):
    assert names(reader, text) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Head circumference 44 cm (-3.2 SD), height on the 50th centile.", "Microcephaly"),
        ("OFC >97th percentile and height below the 3rd centile", "Macrocephaly; Short stature"),
        ("Height 2.5 SD below the mean", "Short stature"),
        ("Height 3 SD. Weight 12 kg (z = -1.1). OFC on the 3rd centile.", ""),
        ("Her father's height is -3 SD.", ""),
    ],
)
def test_measurements_count_only_when_unambiguous(reader, text, expected):
    assert names(reader, text) == expected


def test_names_dates_and_record_numbers_are_neither_terms_nor_kept(reader):
    text = "Melena Okafor, ID 448812, DD/MM/YYYY. Tia is her twin. Since 3 May 2021, long Okafor fingers."
    assert [(term.name, term.words) for term in reader.read(text)] == [("Long fingers", "long … fingers")]


def test_a_terms_own_name_is_read_as_that_term(reader):
    terms = [term for term in reader.ontology.terms.values() if reader.ontology.is_phenotype(term.id)][::40]
    found = [any(t.id == term.id and t.present for t in reader.read(term.name)) for term in terms]
    assert sum(found) / len(found) > 0.98


@pytest.mark.parametrize(
    ("phrase", "first"),
    [
        ("seizures", "Seizure"),
        ("siezure", "Seizure"),
        ("big tongue", "Macroglossia"),
        ("kidney cysts", "Renal cyst"),
    ],
)
def test_closest_terms(reader, phrase, first):
    terms = reader.closest(phrase, limit=3)
    assert terms[0].name == first
    assert len(terms) <= 3


@pytest.mark.parametrize("phrase", ["", "qwerty", "of the"])
def test_nothing_is_close_to_nonsense(reader, phrase):
    assert reader.closest(phrase) == []


def test_an_overlong_text_is_refused(reader):
    with pytest.raises(TextTooLong, match="200,000"):
        reader.read("a" * (MOST_CHARACTERS + 1))


PIECES = "no not normal absent long small fingers toes ears ataxia mother and or , : ; ( . / \n height -3 SD"


@settings(derandomize=True, max_examples=80, deadline=None)
@given(st.lists(st.sampled_from(PIECES.split(" ")) | st.text(max_size=4), max_size=25).map(" ".join))
def test_any_text_gives_distinct_terms_quoted_from_it(reader, text):
    terms = reader.read(text)
    assert len({term.id for term in terms}) == len(terms)
    for term in terms:
        assert reader.ontology.is_phenotype(term.id)
        assert all(piece in " ".join(text.split()) for piece in term.words.split(" … "))
