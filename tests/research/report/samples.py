"""Made-up reports of every size and shape."""

from datetime import UTC, datetime

from deepboner.research.evidence.findings import (
    GRADES,
    Candidate,
    DrugFacts,
    Finding,
    Label,
    Passage,
    ReportedEvent,
)
from deepboner.research.evidence.hypotheses import Hypothesis, Link
from deepboner.research.evidence.records import Record, Trial, TrialResult
from deepboner.research.plan import Concept, Plan, Search
from deepboner.research.report.report import Report
from deepboner.research.state import Round, Statement

TODAY = datetime(2026, 3, 9, tzinfo=UTC)
QUOTE = (
    "Pain fell more than with placebo (Δ −1.2, 95% CI −1.9 to −0.5; p<0.05), as did TNF-α and IL-1β ≥ 2-fold."
)
BOXED = "WARNING: LIVER INJURY Severe liver injury has been reported. Monitor transaminases."


def paper(number, **fields):
    defaults = {
        "id": f"pmid:{number}",
        "source": "pubmed",
        "title": f"A κ-opioid agonist in widespread pain: trial {number}",
        "abstract": QUOTE,
        "url": f"https://pubmed.ncbi.nlm.nih.gov/{number}/",
        "authors": ["van der Berg JA", "Müller K", "Øberg L", "Lee S"],
        "journal": "J Example Med",
        "year": 2020,
        "doi": f"10.5555/example.{number}",
        "standing": "clean",
    }
    return Record(**defaults | fields)


def registration(number, status, **fields):
    return Record(
        id=f"nct:NCT{number:08}",
        kind="trial",
        source="clinicaltrials",
        title="A Randomised, Double-Blind Study of a κ-Opioid Agonist in Adults With Widespread Pain",
        url=f"https://clinicaltrials.gov/study/NCT{number:08}",
        trial=Trial(status=status, **{"phases": ["PHASE2", "PHASE3"], "enrollment": 120} | fields),
    )


def finding(number, drug, direction="benefit", **fields):
    defaults = {
        "record": f"pmid:{number}",
        "condition": "fibromyalgia",
        "quote": QUOTE,
        "design": "randomised_trial",
        "species": "human",
        "size": 240,
        "outcome": "pain",
        "comparator": "placebo",
        "effect": "Δ −1.2, 95% CI −1.9 to −0.5",
    }
    return Finding(drug=drug, direction=direction, **defaults | fields)


def candidate(drug, grade="moderate", **fields):
    defaults = {"condition": "fibromyalgia", "reason": "One randomised trial of 240 people found benefit."}
    return Candidate(drug=drug, grade=grade, **defaults | fields)


def report(**fields):
    defaults = {
        "question": "What existing drugs might help treat fibromyalgia?",
        "outcome": "answered",
        "stop_reason": "satisfied",
        "date": TODAY,
        "plan": Plan(condition=Concept(name="fibromyalgia")),
        "summary": [Statement(text="Alphazine has the best evidence.", records=["pmid:1"])],
        "rounds": [
            Round(number=1, queries=[], new_records=12, mechanism=4, clinical=7, gaps=["larger trials"])
        ],
        "searches": [Search(source="pubmed", query='"fibromyalgia"[tiab]', round=1, hits=1234, taken=12)],
    }
    return Report(**defaults | fields)


def typical(**fields):
    """One of everything that a report can hold."""
    posted = TrialResult(outcome="Pain", passage="Pain at week 12: alphazine 4.1, placebo 5.3 (p = 0.01).")
    label = Label(record="label:1", boxed_warning=BOXED, contraindications="Known liver disease.")
    alphazine = candidate(
        "alphazine",
        findings=[finding(1, "alphazine"), finding(2, "alphazine", "no_effect", size=30, caveats=["pilot"])],
        trials=[f"nct:NCT{number:08}" for number in (1, 2, 3, 4)],
        facts=DrugFacts(label=label, reported_events=[ReportedEvent(term="NAUSEA", reports=5120)]),
    )
    defaults = {
        "candidates": [
            candidate("onlabelol", "strong", approved_for_condition=True, findings=[finding(3, "onlabelol")]),
            alphazine,
            candidate("β-carnine", "weak", status="supplement", findings=[finding(4, "β-carnine")]),
            candidate("nullastat", "against", findings=[finding(5, "nullastat", "no_effect", effect=None)]),
        ],
        "records": [
            paper(1),
            paper(2, authors=["Okafor N"], standing="concern"),
            paper(3, authors=["Tanaka H"]),
            paper(4, authors=["Silva P"], kind="preprint", standing="unchecked"),
            paper(5, authors=["Novak D"]),
            paper(6, authors=["Fraud A"], title="A cure for everything", standing="retracted"),
            registration(1, "RECRUITING"),
            registration(2, "TERMINATED", why_stopped="Funding ended"),
            registration(3, "COMPLETED", completed="2019-05"),
            registration(4, "COMPLETED", has_results=True, results=[posted]),
            Record(id="label:1", kind="label", source="openfda", title="Alphazine tablets", abstract=BOXED),
            Record(id="web:1", kind="web", source="web", title="Miracle blog", url="https://blog.example"),
        ],
        "hypotheses": [
            Hypothesis(
                drug="alphazine",
                links=[
                    Link(start="alphazine", end="TNF-α", support=Passage(record="pmid:1", quote=QUOTE)),
                    Link(start="TNF-α", end="less pain"),
                ],
                supporting=["pmid:1"],
                opposing=["pmid:2"],
            )
        ],
    }
    return report(**defaults | fields)


def crowded(size=40, **fields):
    """Many candidates of every grade, each with all that can lengthen its line."""
    sample = typical()
    records, candidates = list(sample.records), []
    for index in range(size):
        drug = f"α{index}-hydroxymethylglutarazine"
        numbers = range(100 * (index + 1), 100 * (index + 1) + 1 + index * 5 % 13)
        designs = ["randomised_trial", "meta_analysis", "randomised_trial", "observational", "laboratory"]
        directions = ["benefit", "benefit", "no_effect", "benefit", "unclear", "harm", "benefit"]
        records += [paper(number) for number in numbers]
        findings = [finding(n, drug, directions[n % 7], design=designs[n % 5]) for n in numbers]
        update = {"drug": drug, "grade": GRADES[index * len(GRADES) // size], "findings": findings}
        candidates.append(sample.candidates[1].model_copy(update=update))
    return report(**{"candidates": candidates, "records": records} | fields)
