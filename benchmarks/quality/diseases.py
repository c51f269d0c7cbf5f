"""Disease questions end to end: the real engine and clients, against stand-in PubMed and openFDA."""

from pathlib import Path

from benchmarks.quality.corpus import lines
from benchmarks.quality.intervals import Row, mean_with_interval
from deepboner.research.agents.roles import Roles
from deepboner.research.engine import Engine
from deepboner.research.evidence.drugs import generic_name
from deepboner.research.report.assemble import assemble
from deepboner.research.report.report import Report
from tests.standins.sources.corpus import Corpus
from tests.standins.sources.server import StandIn

TOP = 10


async def reports(data: Path, questions: list[str], roles: Roles | None = None) -> list[Report]:
    with StandIn(Corpus.from_data(data)) as standin:
        async with standin.sources(deepboner_sources="pubmed,openfda") as sources:
            return [assemble(await Engine(sources, roles=roles).run(question)) for question in questions]


def questions(data: Path) -> list[dict]:
    return lines(data, "disease_questions.dev.jsonl")


def hits(question: dict, report: Report) -> int:
    """The gold lists single drugs, so a fixed combination is right, once, when one of its parts is listed."""
    gold = {generic_name(entry["drug"]) or entry["drug"] for entry in question["gold"]}
    found = 0
    for candidate in report.candidates[:TOP]:
        if part := next((part for part in candidate.drug.split("/") if part in gold), None):
            gold.remove(part)
            found += 1
    return found


def measure(asked: list[dict], answers: list[Report]) -> list[Row]:
    """A list shorter than ten is still divided by ten. Every second disease was held out from tuning."""
    pairs = list(zip(asked, answers, strict=True))
    rows = []
    for name, chosen in (("all", pairs), ("held-out half", pairs[1::2])):
        precision = mean_with_interval([[hits(question, report) / TOP] for question, report in chosen])
        recall = mean_with_interval([[hits(q, report) / len(q["gold"])] for q, report in chosen])
        label = f"{name} ({len(chosen)} diseases)"
        whole = chosen is pairs
        rows += [
            Row(
                f"Precision@10, {label}",
                precision,
                "0.563 by counting; 0.794 possible" * whole,
                "0.62" * whole,
            ),
            Row(f"Recall@10, {label}", recall, "0.504 by counting; 0.736 possible" * whole, "0.55" * whole),
        ]
    return rows
