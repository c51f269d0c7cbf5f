"""Fit the weights of the gene score. `python -m benchmarks.rare.fitting` rewrites the shipped ones."""

import argparse
import json
import os
import random
import tempfile
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from scipy.optimize import minimize

from benchmarks.rare.patients import fair_patients
from deepboner.research.genetics.ontology import load_ontology
from deepboner.research.genetics.profiles import Profiles
from deepboner.research.genetics.scoring import WEIGHTS_FILE, Scorer

FOLDS = 5
PATIENTS_OF_A_GENE = 20
RIVALS, OTHERS = 500, 200
RIDGE = 0.05


@dataclass
class Example:
    """One patient's signals for the likeliest links, and for a sample that stands for all the others."""

    gene: str
    signals: np.ndarray
    is_true: np.ndarray


class Fitter:
    def __init__(self, scorer: Scorer, patients: list[dict]):
        self.scorer = scorer
        self.random = np.random.default_rng(0)
        self.examples = [self._example(patient) for patient in _capped(patients)]
        rest = len(scorer.profiles.link_gene) - RIVALS
        self.offsets = np.r_[np.zeros(RIVALS), np.full(OTHERS, np.log(rest / OTHERS))].astype("f")

    def weights_without_each_gene(self) -> dict[str, dict[str, float]]:
        """For each gene, weights from a fit that saw none of its patients."""
        genes = sorted({example.gene for example in self.examples})
        folds = [genes[start::FOLDS] for start in range(FOLDS)]
        fits = [self.fit(without=set(fold)) for fold in folds]
        return {gene: weights for fold, weights in zip(folds, fits, strict=True) for gene in fold}

    def fit(self, without=frozenset()) -> dict[str, float]:
        """Maximise the chance of the true gene under a softmax over links."""
        examples = [example for example in self.examples if example.gene not in without]
        signals = np.array([example.signals for example in examples])
        is_true = np.array([example.is_true for example in examples])
        scale = signals.std(axis=(0, 1))
        rows = (signals / scale).reshape(-1, len(scale))
        patients = Counter(example.gene for example in examples)
        shares = np.array([patients[example.gene] ** -0.5 for example in examples])
        shares /= shares.sum()

        def loss(weights):
            scores = (np.einsum("ij,j->i", rows, weights.astype("f"))).reshape(is_true.shape) + self.offsets
            every = np.exp(scores - scores.max(axis=1, keepdims=True), dtype="d")
            total, true = every.sum(axis=1, keepdims=True), (every * is_true).sum(axis=1, keepdims=True)
            slope = (every / total - every * is_true / true) * shares[:, None]
            value = shares @ np.log(total / true).ravel() + RIDGE * weights @ weights
            return value, np.einsum("i,ij->j", slope.astype("f").ravel(), rows) + 2 * RIDGE * weights

        best = minimize(loss, np.zeros(len(scale)), jac=True, method="L-BFGS-B").x
        return {name: round(float(weight), 4) for name, weight in zip(self.names, best / scale, strict=True)}

    def _example(self, patient: dict) -> Example:
        profiles = self.scorer.profiles
        signals = self.scorer.signals(profiles.numbers(patient["observed"]), [], patient["sex"])
        columns = {
            name: s[profiles.link_disease] for name, s in signals.of_diseases.items()
        } | signals.of_links
        self.names = list(columns)
        is_true = profiles.link_gene == profiles.gene_number[patient["gene"]]
        order = np.lexsort((-columns["likelihood"] - columns["gene_likelihood"], ~is_true))
        links = np.r_[order[:RIVALS], self.random.choice(order[RIVALS:], OTHERS, replace=False)]
        return Example(patient["gene"], np.array([c[links] for c in columns.values()], "f").T, is_true[links])


def _capped(patients: list[dict]) -> list[dict]:
    """One gene has a third of all the patients."""
    shuffled = random.Random(0).sample(patients, len(patients))
    seen = Counter()
    kept = []
    for patient in sorted(shuffled, key=lambda patient: not patient["bench"]):
        seen[patient["gene"]] += 1
        if seen[patient["gene"]] <= PATIENTS_OF_A_GENE:
            kept.append(patient)
    return kept


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    folder = os.environ.get("DEEPBONER_TEST_DATA")
    parser.add_argument("--data", type=Path, default=folder, required=not folder)
    patients = fair_patients(parser.parse_args().data)
    with tempfile.TemporaryDirectory() as home:
        weights = Fitter(Scorer(Profiles(load_ontology(Path(home)))), patients).fit()
    WEIGHTS_FILE.write_text(json.dumps(weights, indent=2) + "\n")
    print(WEIGHTS_FILE.read_text(), end="")


if __name__ == "__main__":
    main()
