from deepboner.research.plan import Concept, Plan, Query, Search
from deepboner.research.prose import plain_text
from deepboner.research.report.progress import ledger, progress
from deepboner.research.report.wording import INVENTED
from deepboner.research.state import Round, State, Task, Usage
from tests.research.report.samples import TODAY

FIRST = Round(
    number=1, queries=[], new_records=84, mechanism=3, clinical=6, leaders=["a", "b"], gaps=["trials of b"]
)


def state(**fields):
    defaults = {
        "plan": Plan(condition=Concept(name="long COVID"), aspect=Concept(name="fatigue")),
        "step": "search",
        "rounds": [FIRST],
        "searches": [Search(source="pubmed", query="q", round=1, hits=9)],
    }
    return State(question="?", started=TODAY, **defaults | fields)


def test_a_round_is_a_few_lines():
    searches = [
        *state().searches,
        Search(source="clinicaltrials", query="q", round=1, failure="it timed out"),
    ]
    assert plain_text(progress(state(searches=searches, usage=Usage(tokens=1200)))).splitlines() == [
        "Round 1 · 84 new records · mechanism 3/10 · clinical 6/10",
        "Searched PubMed for long COVID + fatigue.",
        "Leading: a and b.",
        "Next: trials of b.",
        "ClinicalTrials.gov failed: it timed out.",
        "1,200 tokens so far.",
    ]


def test_a_later_round_is_told_from_the_gaps_and_never_from_query_terms():
    second = FIRST.model_copy(update={"number": 2, "queries": [Query(drug=Concept(name="madeupol"))]})
    searches = [Search(source="europepmc", query="madeupol", round=2, hits=0)]
    text = plain_text(progress(state(rounds=[FIRST, second], searches=searches, stop_reason="round_limit")))
    assert "Searched Europe PMC for trials of b." in text
    assert "Still open: trials of b." in text
    assert "madeupol" not in text


def test_the_ledger_shows_what_is_known_and_what_is_open():
    tasks = [Task(title="Trials of a", status="done", known="Two found."), Task(title="Harms")]
    assert plain_text(ledger(state(ledger=tasks))) == "Plan\nDone: Trials of a. Two found.\nOpen: Harms."


def test_the_demo_is_marked_even_when_it_found_nothing():
    demo = state(searches=[Search(source="demo", query="q", round=1, hits=0)])
    assert progress(demo)[-1].text == ledger(demo)[-1].text == INVENTED
