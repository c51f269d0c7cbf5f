"""HPO's disease annotations as the matrices that ranking reads, indexed once per release."""

import io
import json
import re
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from deepboner.research.genetics.annotations import read_annotations
from deepboner.research.genetics.ontology import Ontology, Term
from deepboner.research.genetics.release import PROFILES_INDEX

Floats: TypeAlias = NDArray[np.floating[Any]]
Flags: TypeAlias = NDArray[np.bool_]
Indices: TypeAlias = NDArray[np.integer[Any]]
Matrix: TypeAlias = "sparse.csr_array[Any, tuple[int, int]]"

_THEMES = 128
_STEM_LENGTH = 7


class Disease(NamedTuple):
    id: str
    name: str
    inheritance: list[str]
    genes: list[str]


class Profiles:
    """Terms, diseases and genes are numbered by their place in the three lists."""

    def __init__(self, ontology: Ontology) -> None:
        index = np.load(io.BytesIO(ontology.release.index(PROFILES_INDEX, lambda: _index(ontology))))
        names = json.loads(index["names"].tobytes())
        self.ontology = ontology
        self.terms: list[str] = names["terms"]
        self.diseases = [Disease(*disease) for disease in names["diseases"]]
        self.genes = sorted({gene for disease in self.diseases for gene in disease.genes})
        self.term_number = {id: number for number, id in enumerate(self.terms)}
        self.gene_number = {gene: number for number, gene in enumerate(self.genes)}

        self.lineage = _unpack(index, "lineage")
        """Term by term: one for the term itself and for each ancestor."""
        self.recorded = _unpack(index, "recorded")
        """Disease by term: the frequency of each finding as HPO records it."""
        self.implied = _unpack(index, "implied")
        """Term by disease: the frequency of the term or of anything below it."""
        self.words = _unpack(index, "words")
        """Term by word stem, weighted by rarity, with rows of unit length."""
        self.term_themes: Floats = index["term_themes"]
        self.disease_themes: Floats = index["disease_themes"]
        """A low-rank summary of the profiles, in which findings that go together lie close."""
        self.papers: Floats = index["papers"]
        """For each disease, how many papers its annotations cite."""

        self.background: Floats = _background(self.implied)
        self.information: Floats = -np.log(self.background)
        links = sorted((self.gene_number[gene], n) for n, d in enumerate(self.diseases) for gene in d.genes)
        self.link_gene: Indices = np.array([gene for gene, _ in links])
        self.link_disease: Indices = np.array([disease for _, disease in links])
        """Each link of a gene to a disease, in order of gene."""
        self.first_link: Indices = np.searchsorted(self.link_gene, np.arange(len(self.genes) + 1))

    def numbers(self, ids: Iterable[str]) -> list[int]:
        """Ids that this release does not know as phenotypes are left out."""
        current = (self.ontology.current(id) for id in ids)
        return list(dict.fromkeys(self.term_number[id] for id in current if id in self.term_number))

    def ancestors(self, term: int) -> Indices:
        return self.lineage.indices[self.lineage.indptr[term] : self.lineage.indptr[term + 1]]

    def links(self, gene: int) -> slice:
        return slice(self.first_link[gene], self.first_link[gene + 1])

    @cached_property
    def implied_by_disease(self) -> Matrix:
        return self.implied.T.tocsr()


def _index(ontology: Ontology) -> bytes:
    # Only indexing needs it, and it is slow to import.
    from scipy.sparse.linalg import svds

    diseases = read_annotations(ontology)
    terms = [id for id in ontology.terms if ontology.is_phenotype(id)]
    number = {id: n for n, id in enumerate(terms)}
    lineage = _matrix([{a: 1.0 for a in ontology.ancestors(id) if a in number} for id in terms], number)
    recorded = _matrix([disease.findings for disease in diseases], number)
    implied = _any_of(recorded, lineage).T.tocsr()
    weighted = unit_rows(implied.sqrt().T.multiply(-np.log(_background(implied))).tocsr())
    start = np.ones(min(weighted.shape), np.float32)
    term_themes = svds(weighted, k=min(_THEMES, len(start) - 1), v0=start)[2].T
    disease_themes = weighted @ term_themes
    names = {"terms": terms, "diseases": [(d.id, d.name, d.inheritance, d.genes) for d in diseases]}
    arrays: dict[str, Any] = {
        "names": np.frombuffer(json.dumps(names).encode(), np.uint8),
        "papers": np.array([len(disease.papers) for disease in diseases], np.float32),
        "term_themes": np.ascontiguousarray(term_themes),
        "disease_themes": disease_themes / (np.linalg.norm(disease_themes, axis=1, keepdims=True) + 1e-9),
        **_pack("lineage", lineage),
        **_pack("recorded", recorded),
        **_pack("implied", implied),
        **_pack("words", _words([ontology.terms[id] for id in terms], recorded)),
    }
    content = io.BytesIO()
    np.savez(content, **arrays)
    return content.getvalue()


def _any_of(recorded: Matrix, lineage: Matrix) -> Matrix:
    """The chance of at least one finding under each term, were findings independent and none certain."""
    absent = recorded.copy()
    absent.data = np.log1p(-0.95 * absent.data)
    implied: Matrix = absent @ lineage
    implied.data = -np.expm1(implied.data)
    return implied


def _background(implied: Matrix) -> Floats:
    """The share of all patients with a rare disease who have each term, taking diseases as equally common."""
    shares: Floats = (implied.sum(axis=1) + 0.5) / (implied.shape[1] + 1)
    return shares.astype(np.float32)


def _words(terms: list[Term], recorded: Matrix) -> Matrix:
    stems = [dict.fromkeys(_stems(term), 1.0) for term in terms]
    words = _matrix(stems, {stem: n for n, stem in enumerate(sorted(set().union(*stems)))})
    diseases = (recorded @ words).sign().sum(axis=0)
    return unit_rows(words.multiply(np.log((recorded.shape[0] + 1) / (diseases + 1))).tocsr())


def _stems(term: Term) -> list[str]:
    names = [term.name, *(s.text for s in term.synonyms if s.scope == "EXACT" and s.kind != "layperson")]
    return [word[:_STEM_LENGTH] for word in re.findall("[a-z]{3,}", " ".join(names).lower())]


def unit_rows(matrix: Matrix) -> Matrix:
    lengths = np.sqrt(matrix.multiply(matrix).sum(axis=1)) + 1e-9
    return matrix.multiply(1 / lengths[:, None]).tocsr().astype(np.float32)


def _matrix(rows: Sequence[dict[str, float]], columns: dict[str, int]) -> Matrix:
    values = np.array([value for row in rows for value in row.values()], np.float32)
    places = np.array([columns[key] for row in rows for key in row], np.int32)
    starts = np.cumsum([0, *map(len, rows)], dtype=np.int32)
    return sparse.csr_array((values, places, starts), shape=(len(rows), len(columns))).sorted_indices()


def _pack(name: str, matrix: Matrix) -> dict[str, Any]:
    return {f"{name}_{part}": getattr(matrix, part) for part in ("data", "indices", "indptr", "shape")}


def _unpack(index: Any, name: str) -> Matrix:
    parts = (index[f"{name}_data"], index[f"{name}_indices"], index[f"{name}_indptr"])
    return sparse.csr_array(parts, shape=tuple(index[f"{name}_shape"]))
