"""Whether the findings that reports show are right in drug, condition and direction.

A label holds for one reading of one record. The table says how many of those readings the reader
still makes. When that falls, `--sample` prints a new sample to label. The labels are model-labelled.
"""

import csv
import hashlib
import random
from pathlib import Path

from benchmarks.quality.diseases import TOP
from benchmarks.quality.intervals import Row, mean_with_interval
from deepboner.research.evidence.findings import Finding
from deepboner.research.report.report import Report

_LABELS = Path(__file__).parent / "labels" / "shown.csv"
_CONDITIONS = _LABELS.with_name("conditions.txt")
_EACH_DRUG = 3


def questions() -> list[str]:
    """On conditions that the reader was not tuned on. A new sample needs a new list once it has been."""
    conditions = _CONDITIONS.read_text(encoding="utf-8").splitlines()
    return [f"What existing drugs might help treat {condition}?" for condition in conditions]


def fingerprint(finding: Finding) -> str:
    reading = "|".join([finding.record, finding.drug, finding.condition, finding.direction, finding.quote])
    return hashlib.sha256(reading.encode()).hexdigest()[:12]


def leading(reports: list[Report]) -> list[Finding]:
    """The first findings of the first candidates, which are the ones that a physician reads."""
    return [f for report in reports for c in report.candidates[:TOP] for f in c.findings[:_EACH_DRUG]]


def sample(reports: list[Report], seed: int, size: int = 100) -> list[str]:
    """From records that have no label yet."""
    with _LABELS.open(encoding="utf-8") as file:
        seen = {row["record"] for row in csv.DictReader(file)}
    fresh = [finding for finding in leading(reports) if finding.record not in seen]
    titles = {record.id: record.title for report in reports for record in report.records}
    return [
        f"{fingerprint(f)} {f.record} [{f.drug} | {f.condition} | {f.direction}] "
        f"{titles[f.record]}\n    {f.quote}"
        for f in random.Random(seed).sample(fresh, size)
    ]


def measure(reports: list[Report]) -> list[Row]:
    """Only the last sample counts, and all of it: leaving out what has since been mended would flatter."""
    with _LABELS.open(encoding="utf-8") as file:
        labels = list(csv.DictReader(file))
    last = [label for label in labels if label["sample"] == labels[-1]["sample"]]
    made = {fingerprint(f) for report in reports for c in report.candidates for f in c.findings}
    current = [label for label in last if label["reading"] in made]
    directed = [label for label in last if label["direction"] != "unclear"]
    return [
        Row("Findings shown that are right, as labelled", _share(last), "", "92 of 100"),
        Row("The same, only those with a direction", _share(directed)),
        Row("Labelled readings that the reader still makes", f"{len(current)} of {len(last)}"),
    ]


def _share(labels: list[dict]) -> str:
    marks = [label["right"] == "yes" for label in labels]
    return f"{sum(marks)} of {len(marks)}: {mean_with_interval([[float(mark)] for mark in marks])}"
