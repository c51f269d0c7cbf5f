"""The gene agent: genes and diseases in order, each with the matches that put it there."""

import numpy as np

from deepboner.research.genetics.matches import (
    DiseaseMatch,
    GeneMatch,
    NamedTerm,
    NearMatch,
    Ranking,
    UnaskedFinding,
)
from deepboner.research.genetics.phenotypes import Sex
from deepboner.research.genetics.profiles import Floats, Indices, Profiles
from deepboner.research.genetics.reasoning import reasoning
from deepboner.research.genetics.scoring import Scorer
from deepboner.research.genetics.unasked import separating_findings

_DISEASES_OF_A_GENE = 3
_DIFFERENTIAL = 10
_SECOND_TIER = 5
_LEADERS = 5
_FREQUENT = 0.5


class Fit:
    """Every gene and disease, scored against one patient. `present` holds at least one known term."""

    def __init__(
        self,
        scorer: Scorer,
        present: list[int],
        absent: list[int],
        sex: Sex | None,
        weights: dict[str, float] | None = None,
    ) -> None:
        self._profiles: Profiles = scorer.profiles
        self._present, self._absent = present, absent
        self.scores = scorer.combine(scorer.signals(present, absent, sex), weights or scorer.weights)
        self.order = self.scores.gene_order()
        self._ranks = np.argsort(self.order) + 1
        self._has = self._profiles.implied[present].toarray() > 0
        self._matches = self._has.sum(axis=0, dtype=np.int16)
        self._expects = self._profiles.implied[absent].toarray() >= _FREQUENT
        self._terms = [self._named(term) for term in present]

    def ranking(self, top: int) -> Ranking:
        tiers = self.scores.gene_tiers
        first, second = int((tiers == 1).sum()), int((tiers == 2).sum())
        reached = self.order[: first + second]
        return Ranking(
            genes=[self._gene(gene) for gene in reached[:top]],
            second_tier=[self._gene(gene) for gene in reached[first : first + _SECOND_TIER]],
            tier_sizes=(first, second),
            differential=self._differential(),
            unasked=self._unasked(reached[:_LEADERS]),
        )

    def gene(self, symbol: str) -> GeneMatch | None:
        """None for a gene that HPO does not annotate, or whose diseases share nothing with the patient."""
        gene = self._profiles.gene_number.get(symbol)
        return None if gene is None or self.scores.gene_tiers[gene] == 3 else self._gene(gene)

    def standing(self, symbol: str) -> tuple[int, float]:
        """The tier and score, with tier 3 for a gene that `gene` has nothing to say of."""
        gene = self._profiles.gene_number.get(symbol)
        if gene is None or self.scores.gene_tiers[gene] == 3:
            return 3, 0.0
        return int(self.scores.gene_tiers[gene]), float(self.scores.genes[gene])

    def inheritance(self, symbol: str) -> list[str]:
        """Every way in which a disease of the gene is known to be inherited."""
        p = self._profiles
        if symbol not in p.gene_number:
            return []
        diseases = p.link_disease[p.links(p.gene_number[symbol])]
        return sorted({mode for disease in diseases for mode in p.diseases[disease].inheritance})

    def _gene(self, gene: int) -> GeneMatch:
        diseases = self._diseases_of(gene)
        matched = [any(row) for row in self._has[:, diseases].tolist()]
        terms = [term for term, found in zip(self._terms, matched, strict=True) if found]
        tiers = self.scores.disease_tiers
        shown = [disease for disease in diseases if tiers[disease] == tiers[diseases[0]]]
        match = GeneMatch(
            gene=self._profiles.genes[gene],
            rank=int(self._ranks[gene]),
            tier=1 if terms else 2,
            score=round(float(self.scores.genes[gene] - self.scores.genes[self.order[0]]), 2),
            hpo_ids=[term.id for term in terms],
            count=len(terms),
            near=self._near(diseases, matched),
            against=[self._named(self._absent[n]) for n in self._expects[:, diseases[0]].nonzero()[0]],
            diseases=[self._disease(disease) for disease in shown[:_DISEASES_OF_A_GENE]],
            reasoning="",
        )
        match.reasoning = reasoning(match, self._terms)
        return match

    def _diseases_of(self, gene: int) -> Indices:
        links = self._profiles.links(gene)
        diseases = self._profiles.link_disease[links]
        # The disease that is named should explain the patient, not fit one finding perfectly.
        fit = self.scores.links[links] + self._matches[diseases]
        return diseases[np.lexsort((-fit, self.scores.disease_tiers[diseases]))]

    def _near(self, diseases: Indices, matched: list[bool]) -> list[NearMatch]:
        """Through a direct parent; or, for a gene with nothing closer, through its most telling ancestor."""
        p = self._profiles
        implied = p.implied_by_disease
        has = np.zeros(len(p.terms), bool)
        for disease in diseases:
            has[implied.indices[implied.indptr[disease] : implied.indptr[disease + 1]]] = True
        reached = []
        for number, term, found in zip(self._present, self._terms, matched, strict=True):
            if not found and (shared := [a for a in p.ancestors(number).tolist() if has[a]]):
                reached.append((max(shared, key=p.information.item), term))
        reached.sort(key=lambda pair: -p.information[pair[0]])
        close = [(above, t) for above, t in reached if p.terms[above] in p.ontology.terms[t.id].parents]
        chosen = close if close or any(matched) else reached[:1]
        return [NearMatch(term=term, through=self._named(above)) for above, term in chosen]

    def _disease(self, number: int) -> DiseaseMatch:
        id, name, inheritance, genes = self._profiles.diseases[number]
        matched = [self._terms[n].id for n in self._has[:, number].nonzero()[0].tolist()]
        return DiseaseMatch(id=id, name=name, inheritance=inheritance, genes=genes, hpo_ids=matched)

    def _differential(self) -> list[DiseaseMatch]:
        """OMIM and Orphanet describe many diseases under one name; the better match stands for both."""
        tiers = self.scores.disease_tiers
        candidates = np.flatnonzero(tiers == min(tiers.min(), 2))
        best = candidates[np.argsort(-self._disease_scores()[candidates])[: 2 * _DIFFERENTIAL]]
        named: dict[str, DiseaseMatch] = {}
        for disease in map(self._disease, best):
            kept = named.setdefault(disease.name.casefold(), disease)
            kept.inheritance = kept.inheritance or disease.inheritance
        return list(named.values())[:_DIFFERENTIAL]

    def _disease_scores(self) -> Floats:
        """A disease scores as its best link to a gene. One with no gene joins those that fit as well."""
        own = self.scores.diseases
        scores = np.full_like(own, -np.inf)
        np.maximum.at(scores, self._profiles.link_disease, self.scores.links)
        linked = scores > -np.inf
        peers = np.interp(own[~linked], np.sort(own[linked]), np.sort(scores[linked]))
        # Most such diseases rest on a single report, so they go behind their peers.
        scores[~linked] = peers - 1 + own[~linked] / 100
        return scores

    def _unasked(self, leaders: Indices) -> list[UnaskedFinding]:
        p = self._profiles
        diseases = {p.genes[gene]: self._diseases_of(gene) for gene in leaders}
        return separating_findings(p, diseases, self.scores.genes[leaders], self._present, self._absent)

    def _named(self, term: int) -> NamedTerm:
        id = self._profiles.terms[term]
        return NamedTerm(id=id, name=self._profiles.ontology.name(id))
