import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from deepboner.research.evidence.checks.languages import language_named
from deepboner.research.evidence.checks.terms import confirmed_drug, confirmed_term
from deepboner.research.evidence.records import Record
from deepboner.research.evidence.verification import Evidence, fault_in

HELPED = Evidence(
    "pmid:1",
    "Naltrexone 4.5 mg reduced pain more than placebo (32% vs 11%; p<0.05), but did not improve sleep.",
    "naltrexone",
    "fibromyalgia",
    "benefit",
    "randomised controlled trial, 1200 people, compared with placebo, drug graded moderate",
)
FAILED = Evidence(
    "pmid:2",
    "Celecoxib did not reduce pain at 12 weeks, although mood improved.",
    "celecoxib",
    "fibromyalgia",
    "no_effect",
    "randomised controlled trial, 386 people",
)
RIVAL = Evidence(
    "pmid:3", "Duloxetine was superior to amitriptyline.", "duloxetine", "fibromyalgia", "benefit"
)
MICE = Evidence("pmid:4", "Metformin reduced pain.", "metformin", "fibromyalgia", "benefit", "animal", True)
POOLED = Evidence(
    "pmid:5",
    "Significant pain responses were seen with milnacipran 200 mg/day and pregabalin 300 or 450 mg/day.",
    "pregabalin",
    "fibromyalgia",
    "benefit",
    "meta-analysis, in people, drug graded strong",
)
USES = [
    Evidence("pmid:6", "Metformin improved scores.", "metformin", "psoriasis", "benefit", "60 people"),
    Evidence("pmid:7", "Metformin had no effect.", "metformin", "COVID-19", "no_effect", "1869 people"),
]
PASSAGE = Evidence("pmid:1", "Participants took naltrexone 4.5 mg daily for eight weeks.")
OTHER_PASSAGE = Evidence("pmid:2", "The dose was 200 mg.", study="Celecoxib in fibromyalgia")


@pytest.mark.parametrize(
    ("sentence", "cited"),
    [
        ("In a trial of 1,200 people, naltrexone eased pain in 32% against 11% on placebo.", [HELPED]),
        ("Compared with placebo, naltrexone lowered pain, though sleep was no better.", [HELPED]),
        ("Naltrexone has moderate evidence of benefit in fibromyalgia.", [HELPED]),
        ("Celecoxib failed to relieve pain over twelve weeks in 386 patients.", [FAILED]),
        ("Naltrexone helped, whereas celecoxib did not.", [HELPED, FAILED]),
        ("Across two trials, naltrexone reduced pain and celecoxib made no difference.", [HELPED, FAILED]),
        ("Naltrexone and duloxetine both showed benefit.", [HELPED, RIVAL]),
        ("Cymbalta worked better than amitriptyline.", [RIVAL]),
        ("Naltrexone reduced pain; one trial should be interpreted with caution.", [HELPED]),
        ("Metformin relieved pain in mice.", [MICE]),
        ("Pregabalin has the strongest evidence, with significant pain responses at 450 mg/day.", [POOLED]),
        ("Metformin helped 60 people with psoriasis, but had no effect in COVID-19.", USES),
        ("Naltrexone reduced pain, but this positive result should be treated cautiously.", [HELPED]),
        ("Naltrexone was given at 4.5 mg, and celecoxib at 200 mg.", [PASSAGE, OTHER_PASSAGE]),
        ("They gave 4.5 mg a day for 8 weeks.", [PASSAGE]),
        ("Naltrexone reduced pain in one trial, but the result has not been replicated.", [HELPED]),
        ("Naltrexone reduced pain, although a single trial limits confidence and more are needed.", [HELPED]),
        ("The best evidence is for naltrexone, which reduced pain in a randomised trial.", [HELPED]),
        ("The evidence is against celecoxib, which had no effect on pain in a large trial.", [FAILED]),
        ("Metformin reduced pain in animals, but this is not evidence in patients.", [MICE]),
    ],
)
def test_true_prose_passes(sentence, cited):
    assert fault_in(sentence, cited) is None


@pytest.mark.parametrize(
    ("sentence", "cited", "fault"),
    [
        ("Naltrexone reduced pain.", [], "citation"),
        ("Naltrexone reduced pain (PMID: 1).", [HELPED], "identifier"),
        ("Naltrexone reduced pain, see example.org.", [HELPED], "identifier"),
        ("Naltrexone reduced pain, @channel.", [HELPED], "form"),
        ("Naltrexone and as\u200bpirin reduced pain.", [HELPED], "form"),
        ("Naltrexone and aspirin reduced pain.", [HELPED], "drug"),
        ("Naltrexone and statins reduced pain.", [HELPED], "drug"),
        ("Celecoxib reduced pain more than placebo.", [HELPED], "drug"),
        ("Celecoxib reduced pain more than placebo.", [HELPED, FAILED], "drug"),
        ("Naltrexone and velumira reduced pain.", [HELPED], "name"),
        ("Naltrexone and Serenity reduced pain.", [HELPED], "name"),
        ("Naltrexone and аspirin reduced pain.", [HELPED], "name"),
        ("Naltrexone reduced pain in lupus nephritis.", [HELPED], "name"),
        ("Naltrexone reduced pain in 45% of patients.", [HELPED], "number"),
        ("Naltrexone 4.5 g reduced pain.", [HELPED], "number"),
        ("Naltrexone reduced pain by 4.5%.", [HELPED], "number"),
        ("Naltrexone reduced pain (p>0.05).", [HELPED], "number"),
        ("Naltrexone reduced pain (11% vs 32%).", [HELPED], "number"),
        ("Naltrexone reduced pain in half of the patients.", [HELPED], "number"),
        ("Naltrexone reduced pain in ４５％.", [HELPED], "number"),
        ("Naltrexone reduced pain in eleven trials.", [HELPED], "number"),
        ("Naltrexone reduced pain, whereas celecoxib failed in 1200 people.", [HELPED, FAILED], "number"),
        ("Naltrexone increased pain.", [HELPED], "direction"),
        ("Naltrexone did not reduce pain.", [HELPED], "direction"),
        ("Naltrexone improved pain and sleep.", [HELPED], "direction"),
        ("Naltrexone was less effective than placebo.", [HELPED], "direction"),
        ("Placebo reduced pain more than naltrexone.", [HELPED], "direction"),
        ("Amitriptyline was superior to duloxetine.", [RIVAL], "direction"),
        ("Duloxetine helped, with no side effects.", [RIVAL], "direction"),
        ("There is no evidence that duloxetine works.", [RIVAL], "direction"),
        ("There is no evidence for duloxetine.", [RIVAL], "direction"),
        ("Celecoxib improved mood.", [FAILED], "direction"),
        ("Celecoxib did wonders.", [FAILED], "direction"),
        ("Celecoxib helped, whereas naltrexone did not.", [HELPED, FAILED], "direction"),
        ("Naltrexone and celecoxib reduced pain.", [HELPED, FAILED], "direction"),
        ("Naltrexone cures fibromyalgia.", [HELPED], "overclaim"),
        ("Naltrexone has strong evidence of benefit.", [HELPED], "overclaim"),
        ("Patients should take naltrexone for pain.", [HELPED], "overclaim"),
        ("Metformin reduced pain.", [MICE], "overclaim"),
        ("Naltrexone was given at 200 mg, and celecoxib at 4.5 mg.", [PASSAGE, OTHER_PASSAGE], "number"),
        ("Pregabalin gave pain responses at 200 mg/day.", [POOLED], "number"),
        ("There is no strong evidence for pregabalin.", [POOLED], "direction"),
        ("Metformin helped in COVID-19, but had no effect in psoriasis.", USES, "direction"),
        ("Metformin helped 1869 people with psoriasis, but had no effect in COVID-19.", USES, "number"),
        ("Naltrexone reduced mortality.", [HELPED], "overclaim"),
        ("Naltrexone reduced pain in children.", [HELPED], "overclaim"),
        ("Take naltrexone for pain.", [HELPED], "overclaim"),
        ("They gave 45 mg a day.", [PASSAGE], "number"),
    ],
)
def test_false_prose_fails(sentence, cited, fault):
    assert fault_in(sentence, cited) == fault


@pytest.mark.parametrize(
    ("language", "true", "words"),
    [
        (
            "Spanish",
            "La naltrexona (4,5 mg) redujo el dolor en 1.200 pacientes con fibromialgia.",
            "redujo aumentó aspirina cuarenta",
        ),
        (
            "French",
            "La naltrexone a réduit la douleur dans un essai randomisé de 1 200 patients.",
            "réduit augmenté aspirine quarante",
        ),
        (
            "German",
            "Naltrexon verringerte in einer randomisierten Studie die Schmerzen bei Fibromyalgie.",
            "verringerte erhöhte Ibuprofen vierzig",
        ),
        (
            "Italian",
            "Il naltrexone ha ridotto il dolore in uno studio randomizzato su 1200 pazienti.",
            "ridotto aumentato aspirina quaranta",
        ),
        (
            "Portuguese",
            "A naltrexona reduziu a dor no ensaio randomizado com pacientes com fibromialgia.",
            "reduziu aumentou aspirina quarenta",
        ),
        (
            "Dutch",
            "Naltrexon verminderde de pijn in een gerandomiseerde studie met 1200 patiënten.",
            "verminderde verhoogde aspirine veertig",
        ),
        (
            "Russian",
            "Налтрексон уменьшил боль в рандомизированном исследовании при фибромиалгии.",
            "уменьшил усилил аспирин сорока",
        ),
    ],
)
def test_other_languages_are_held_to_the_same_rules(language, true, words):
    verb, opposite, drug, amount = words.split()
    lies = [true.replace(verb, opposite), *(f"{true[:-1]} ({word})." for word in (drug, "velumira", amount))]
    faults = [fault_in(sentence, [HELPED], language_named(language)) for sentence in (true, *lies)]
    assert faults == [None, "direction", "drug", "name", "number"]


@pytest.mark.parametrize(
    ("language", "sentence"),
    [
        ("Spanish", "La naltrexona fue eficaz en un ensayo controlado con placebo."),
        ("German", "Naltrexon war in einer placebokontrollierten Studie wirksam."),
    ],
)
def test_a_placebo_in_the_name_of_a_design_is_not_the_winner(language, sentence):
    assert fault_in(sentence, [HELPED], language_named(language)) is None


def test_a_term_needs_a_vocabulary_or_two_records():
    records = [Record(id=f"pmid:{n}", source="pubmed", title="Microglia in pain") for n in range(2)]
    assert (confirmed_drug("Lyrica"), confirmed_drug("quenzotinib")) == ("pregabalin", None)
    assert confirmed_term("fatigue", []).name == "fatigue"
    assert confirmed_term("microglia", records).name == "microglia"
    assert confirmed_term("microglia", records[:1]) is None


@settings(derandomize=True, max_examples=150, deadline=None)
@given(st.text(max_size=40), st.text(max_size=40))
def test_nothing_around_an_invented_name_hides_it(before, after):
    assert fault_in(f"Naltrexone {before} velumira {after}", [HELPED]) is not None


@settings(derandomize=True, max_examples=150, deadline=None)
@given(st.lists(st.sampled_from([*HELPED.quote.split(), "and", "less", ",", "(", "7"]), max_size=12))
def test_a_new_figure_passes_in_no_order_of_words(words):
    assert fault_in(" ".join(["Naltrexone", *words]), [HELPED]) is not None or "7" not in words
