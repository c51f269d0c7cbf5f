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
from deepboner.research.genetics.profiles import Flags, Floats, Indices, Matrix, Profiles

WEIGHTS_FILE = Path(__file__).with_name("weights.json")

# Not fitted. Case reports list as absent what is typical of the true disease, so a fit would reward a gene
# for findings that the patient lacks. An absent finding settles a close call, and no more.
_ABSENCE_PENALTY = 0.1
# The likelihood ratio of a finding that a disease does not explain: patients have unrelated findings too.
_UNEXPLAINED = 0.1
# What likeness of wording and of company count for, beside likeness in the hierarchy.
_WORDING = 0.5
_COMPANY = 0.3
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
        self._listings: Floats = np.array(np.diff(self._recorded_by_term.indptr), np.float32)
        self._usage: Floats = (self._listings + 1) / len(p.diseases)
        self._terms_by_word: Matrix = p.words.T.tocsr()
        self._size: Floats = np.asarray(p.recorded.sum(axis=1))
        # A long profile explains any finding by chance, so each of its findings counts for less.
        self._brevity: Floats = 15 / (self._size + 5)
        self._x_recessive = np.array([d.inheritance == ["X-linked recessive"] for d in p.diseases])
        self._rivals: Floats = np.bincount(p.link_disease)[p.link_disease].astype(np.float32)
        # A disease with many genes says little about any one of them.
        self._pool: Matrix = sparse.csr_array(
            (self._rivals**-0.2, (p.link_gene, p.link_disease)), shape=(len(p.genes), len(p.diseases))
        )
        self._recorded_by_gene: Matrix = (self._pool @ p.recorded).T.tocsr()
        self._pooled_weight: Floats = np.asarray(self._pool.sum(axis=1))
        # What makes a link likelier before any finding is known. Papers stand in for prevalence.
        self._priors: dict[str, Floats] = {
            "genes_of_disease": np.log(self._rivals),
            "diseases_of_gene": np.log(np.diff(p.first_link), dtype=np.float32)[p.link_gene],
            "papers_on_disease": np.log1p(p.papers)[p.link_disease],
        }
        self._gene_size: Floats = np.log1p(np.bincount(self._recorded_by_gene.indices)).astype(np.float32)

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
        above, lineage = _lineage([p.ancestors(term) for term in present])
        information = p.information[above]
        specific = lineage * information
        weights = _independence(specific)
        # Frequencies come from a few published patients each, so they are damped.
        implied = p.implied[above].sqrt().toarray()
        has = implied > 0
        own = np.searchsorted(above, present)

        # A patient's term may be recorded as it is or as an ancestor, and the closer the more that says.
        shares = specific / specific.sum(axis=1, keepdims=True) / p.background[above]
        by_lineage = sparse.csr_array(shares) @ implied
        ratio = (by_lineage + _WORDING * self._wording(present)) * self._brevity
        ratio += _COMPANY * self._company(present)
        theme = _sum(information, p.term_themes[above])
        broader = _sum(weights, lineage) * information
        broader[own] = 0
        evidence = np.log(ratio + _UNEXPLAINED)
        of_diseases = {
            "likelihood": _sum(weights, evidence),
            "strongest_clue": evidence.max(axis=0),
            "matched_terms": _sum(weights * p.information[present], has[own]),
            "themes": _sum(theme / (np.linalg.norm(theme) + 1e-9), p.disease_themes.T),
            "female_and_x_recessive": (self._x_recessive & (sex == "female")).astype(np.float32),
        }
        verbatim = self._recorded_by_gene[present].toarray() / self._usage[present, None]
        of_genes = {
            "gene_likelihood": _sum(
                weights, np.log(self._by_gene(ratio) / self._pooled_weight + _UNEXPLAINED)
            ),
            "gene_best_likelihood": np.maximum.reduceat(
                of_diseases["likelihood"][p.link_disease], p.first_link[:-1]
            ),
            "gene_verbatim_terms": _sum(weights, np.log(verbatim + 1)),
            "gene_repeated_terms": _sum(weights, np.sqrt(np.maximum(self._by_gene(has[own]) - 1, 0))),
            "gene_broader_terms": np.sqrt(broader @ self._recorded_by_gene[above]),
            "gene_profile_size": self._gene_size * weights.sum(),
        }
        of_links = {name: signal[p.link_gene] for name, signal in of_genes.items()} | self._priors
        tiers = np.where(has[own].any(axis=0), 1, np.where(has.any(axis=0), 2, 3))
        return Signals(of_diseases, of_links, self._absences(present, absent), tiers)

    def _by_gene(self, fit: Floats | Flags) -> Floats:
        pooled: Floats = np.ascontiguousarray((self._pool @ fit.T).T)
        return pooled

    def _wording(self, present: list[int]) -> Floats:
        """Findings named in much the same words, which the hierarchy often keeps far apart."""
        alike = self.profiles.words[present] @ self._terms_by_word
        alike.data = np.where(alike.data < _LEAST_SHARED_WORDING, 0, alike.data**3)
        alike.eliminate_zeros()
        found = (alike @ self._recorded_by_term).toarray()
        ratio: Floats = found / (found.mean(axis=1, keepdims=True) + 1e-4)
        return ratio

    def _company(self, present: list[int]) -> Floats:
        """How much likelier each term is, across all diseases, beside the findings that this one has.

        Profiles are incomplete, and this fills their gaps from the diseases that resemble them.
        """
        having = self.profiles.implied[present]
        share = (np.diff(having.indptr) + 0.5).astype(np.float32) / having.shape[1]
        having.data[:] = 1
        lift = ((having @ self._listed).toarray() / share[:, None] + 2) / (self._listings + 2)
        company: Floats = np.ascontiguousarray((self.profiles.recorded @ lift.T).T) / self._size
        return company

    def _absences(self, present: list[int], absent: list[int]) -> Floats:
        p = self.profiles
        contradicted = {int(term) for finding in present for term in p.ancestors(finding)}
        absent = [term for term in absent if term not in contradicted]
        penalty: Floats = _ABSENCE_PENALTY * np.log1p(np.ones(len(absent), np.float32) @ p.implied[absent])
        return penalty


def _lineage(ancestors: list[Indices]) -> tuple[Indices, Flags]:
    """All the terms at or above the patient's, and which of them lie at or above each."""
    above = np.unique(np.concatenate(ancestors))
    lineage = np.zeros((len(ancestors), len(above)), bool)
    for row, terms in zip(lineage, ancestors, strict=True):
        row[np.searchsorted(above, terms)] = True
    return above, lineage


def _sum(weights: Floats, rows: Floats | Flags) -> Floats:
    """Not `weights @ rows`: at this size BLAS's threads cost more than they save, and hold every core."""
    total: Floats = np.einsum("i,ij->j", weights, rows)
    return total


def _independence(lineages: Floats) -> Floats:
    """A weight for each term, so that five findings of the hand do not count as five separate clues."""
    directions = lineages / np.linalg.norm(lineages, axis=1, keepdims=True)
    weights: Floats = 1 / (directions @ directions.sum(axis=0))
    # Long lists of terms are surer than short ones, but less than in proportion.
    damped: Floats = weights / weights.sum() ** 0.25
    return damped
