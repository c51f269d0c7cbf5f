"""Print the rare-disease table, in about three minutes. Only installing hpo3 uses the network."""

import argparse
import os
import tempfile
from functools import cache
from pathlib import Path

from benchmarks.rare import genes, large_vcfs, planting, text
from benchmarks.rare.patients import fair_patients
from deepboner.research.genetics.geneticist import Geneticist

PARTS = ("genes", "text", "planted", "speed", "vcf")


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.rare", description=__doc__)
    folder = os.environ.get("DEEPBONER_TEST_DATA")
    parser.add_argument("--data", type=Path, default=folder, required=not folder)
    parser.add_argument("--only", nargs="+", choices=PARTS, default=PARTS)
    arguments = parser.parse_args()
    print("| Measure | Others, on the same data | Target | DeepBoner |\n|---|---|---|---|")
    with tempfile.TemporaryDirectory() as home:
        for row in _rows(arguments.only, arguments.data, Path(home)):
            print(f"| {' | '.join(row)} |", flush=True)


def _rows(only: list[str], data: Path, home: Path):
    geneticist = Geneticist(home)
    patients = [patient for patient in fair_patients(data) if patient["bench"]]
    weights = cache(lambda: genes.held_out_weights(geneticist, data))
    parts = {
        "genes": lambda: genes.accuracy_rows(geneticist, patients, weights()),
        "text": lambda: text.rows(data, home),
        "planted": lambda: planting.rows(geneticist, patients, weights(), data),
        "speed": lambda: genes.speed_rows(geneticist, patients, home),
        "vcf": lambda: large_vcfs.rows(data, home),
    }
    for part in only:
        yield from parts[part]()


if __name__ == "__main__":
    main()
