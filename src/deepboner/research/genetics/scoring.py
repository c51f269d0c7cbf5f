"""How well a patient's terms fit each disease, and each link of a gene to a disease.

A score is a weighted sum of a few signals. All that they know of a gene or disease comes from HPO. Only the
weights were fitted on patients, by `python -m benchmarks.rare.fitting`.
"""

import json
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from scipy import sparse

from deepboner.research.genetics.phenotypes import Sex
from deepboner.research.genetics.profiles import Floats, Indices, Matrix, Profiles

WEIGHTS_FILE = Path(__file__).with_name("weights.json")

# Not fitted. Case reports list as absent what is typical of the true disease, so a fit would reward a gene
# for findings that the patient lacks. An absent finding settles a close call, and no more.
_ABSENCE_PENALTY = 0.1
# The likelihood ratio of a finding that a disease does not explain: patients have unrelated findings too.
_UNEXPLAINED = 0.1
_LEAST_SHARED_WORDING = 0.2


@dataclass(frozen=True)
class Signals:
    of_diseases: dict[str, Floats]
    of_links: dict[str, Floats]
    absences: Floats
    """For each disease, what it loses for findings that the patient lacks."""
    tiers: Indices
    """For each disease: 1 if it has one of the terms, 2 if it only shares an ancestor of one, else 3."""


@dataclass(frozen=True)
class Scores:
    """Log odds up to a constant: only differences mean anything."""

    diseases: Floats
    links: Floats
    genes: Floats
    disease_tiers: Indices
    gene_tiers: Indices

    def gene_order(self) -> Indices:
        return np.lexsort((-self.genes, self.gene_tiers))


class Scorer:
    def __init__(self, profiles: Profiles) -> None:
        self.profiles = p = profiles
        self.weights: dict[str, float] = json.loads(WEIGHTS_FILE.read_text())
        self._recorded_by_term: Matrix = p.recorded.T.tocsr()
        self._listed: Matrix = p.recorded.sign()
        self._listings: Floats = np.diff(self._recorded_by_term.indptr).astype(np.float32)
        self._terms_by_word: Matrix = p.words.T.tocsr()
        self._size: Floats = p.recorded.sum(axis=1)
        # A long profile explains any finding by chance, so each of its findings counts for less.
        self._brevity: Floats = 15 / (self._size + 5)
        self._x_recessive = np.array([d.inheritance == ["X-linked recessive"] for d in p.diseases])
        self._rivals: Floats = np.bincount(p.link_disease)[p.link_disease].astype(np.float32)
        # A disease with many genes says little about any one of them.
        self._pool: Matrix = sparse.csr_array(
            (self._rivals**-0.5, (p.link_gene, p.link_disease)), shape=(len(p.genes), len(p.diseases))
        )
        self._pooled_weight: Floats = self._pool.sum(axis=1)
        self._gene_size: Floats = np.log(np.diff((self._pool @ self._listed).indptr) + 1, dtype=np.float32)

    def score(self, present: list[int], absent: list[int], sex: Sex | None) -> Scores:
        return self.combine(self.signals(present, absent, sex), self.weights)

    def combine(self, signals: Signals, weights: dict[str, float]) -> Scores:
        p = self.profiles
        diseases = sum((weights[name] * s for name, s in signals.of_diseases.items()), -signals.absences)
        links = sum((weights[name] * s for name, s in signals.of_links.items()), diseases[p.link_disease])
        best = np.maximum.reduceat(links, p.first_link[:-1])
        genes = best + np.log(np.add.reduceat(np.exp(links - best[p.link_gene]), p.first_link[:-1]))
        tiers = np.minimum.reduceat(signals.tiers[p.link_disease], p.first_link[:-1])
        return Scores(diseases, links, genes, signals.tiers, tiers)

    def signals(self, present: list[int], absent: list[int], sex: Sex | None) -> Signals:
        """Each kind of fit is an array with a row for each present term and a column for each disease."""
        p = self.profiles
        present = sorted(present)
        above = np.unique(np.concatenate([p.ancestors(term) for term in present]))
        lineage = np.array([np.isin(above, p.ancestors(term), assume_unique=True) for term in present])
        information = p.information[above]
        implied = p.implied[above].toarray()
        has = implied > 0
        weights = _independence(lineage * information)

        exact = has[np.searchsorted(above, present)]
        shared = np.array([(has[row] * information[row, None]).max(axis=0) for row in lineage])
        by_lineage = (lineage / lineage.sum(axis=1, keepdims=True) / p.background[above]).astype(
            np.float32
        ) @ implied
        by_wording = self._wording(present)
        by_company = self._company(exact)
        wording_ratio = by_wording / (by_wording.mean(axis=1, keepdims=True) + 1e-4)
        ratio = (by_lineage + 0.5 * wording_ratio) * self._brevity + 0.3 * by_company
        likelihood = weights @ np.log(ratio + _UNEXPLAINED)
        theme = information @ p.term_themes[above]
        broader = (weights @ lineage * information * ~np.isin(above, present)) @ self._recorded_by_term[above]
        gene_ratio = (self._pool @ ratio.T).T / self._pooled_weight
        of_diseases = {
            "likelihood": likelihood,
            "exact_terms": (weights * p.information[present]) @ exact,
            "shared_ancestors": (weights / p.information[present]) @ shared**2,
            "themes": p.disease_themes @ (theme / (np.linalg.norm(theme) + 1e-9)),
            "female_and_x_recessive": (self._x_recessive & (sex == "female")).astype(np.float32),
        }
        of_genes = {
            "gene_likelihood": weights @ np.log(gene_ratio + _UNEXPLAINED),
            "gene_wording": weights @ np.sqrt(np.minimum(self._pool @ by_wording.T, 1)).T,
            "gene_broader_terms": np.sqrt(self._pool @ broader),
            "gene_profile_size": self._gene_size * weights.sum(),
        }
        of_links = {name: signal[p.link_gene] for name, signal in of_genes.items()}
        of_links["genes_of_disease"] = np.log(self._rivals)
        tiers = 3 - exact.any(axis=0) - has.any(axis=0).astype(np.int8)
        return Signals(of_diseases, of_links, self._absences(present, absent), tiers)

    def _wording(self, present: list[int]) -> Floats:
        """Findings named in much the same words, which the hierarchy often keeps far apart."""
        alike = self.profiles.words[present] @ self._terms_by_word
        alike.data = np.where(alike.data < _LEAST_SHARED_WORDING, 0, alike.data**3)
        alike.eliminate_zeros()
        found: Floats = (alike @ self._recorded_by_term).toarray()
        return found

    def _company(self, exact: Floats) -> Floats:
        """How much likelier each term is, across all diseases, beside the findings that this one has.

        Profiles are incomplete, and this fills their gaps from the diseases that resemble them.
        """
        share = ((exact.sum(axis=1) + 0.5) / exact.shape[1]).astype(np.float32)
        together = (sparse.csr_array(exact) @ self._listed).toarray().T
        lift = (together / share + 2) / (self._listings[:, None] + 2)
        company: Floats = (self.profiles.recorded @ lift).T / self._size
        return company

    def _absences(self, present: list[int], absent: list[int]) -> Floats:
        p = self.profiles
        contradicted = {int(term) for finding in present for term in p.ancestors(finding)}
        absent = [term for term in absent if term not in contradicted]
        expected: Floats = p.implied[absent].sum(axis=0)
        return _ABSENCE_PENALTY * np.log1p(expected)


def _independence(lineages: Floats) -> Floats:
    """A weight for each term, so that five findings of the hand do not count as five separate clues."""
    directions = lineages / np.linalg.norm(lineages, axis=1, keepdims=True)
    weights: Floats = 1 / (directions @ directions.sum(axis=0))
    return weights / np.sqrt(weights.sum())
