"""How often a drug that caused a disease is read as helping it (BioCreative V CDR abstracts)."""

import csv
from pathlib import Path

from benchmarks.quality.corpus import abstracts, record_of
from benchmarks.quality.intervals import Row
from deepboner.research.evidence.conditions import condition_concept
from deepboner.research.evidence.reading import read
from deepboner.research.plan import Concept, Plan

# Model-labelled from the titles: this drug caused this disease.
_LABELS = Path(__file__).parent / "labels" / "caused.csv"


def measure(data: Path) -> list[Row]:
    with _LABELS.open(encoding="utf-8") as file:
        pairs = list(csv.DictReader(file))
    wrong = 0
    for pair in pairs:
        plan = Plan(condition=condition_concept(pair["disease"]) or Concept(name=pair["disease"]))
        findings = read(record_of(abstracts(data)[pair["pmid"]]), plan).findings
        wrong += any(f.drug == pair["drug"] and f.direction == "benefit" for f in findings)
    return [Row("Drug-induced diseases read as benefit", f"{wrong} of {len(pairs)}", "", "at most 3")]
