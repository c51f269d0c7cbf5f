"""Diseases that look like a given one: leads for research on a disease with little literature of its own."""

import numpy as np
from pydantic import BaseModel

from deepboner.research.genetics.disease_names import family_words, named
from deepboner.research.genetics.profiles import Profiles, unit_rows

_LEAST_SIMILARITY = 0.25


class SimilarDisease(BaseModel):
    id: str
    name: str
    genes: list[str]
    similarity: float
    """The cosine of the two profiles, from 0 to 1."""
    shared: list[str]
    """The names of the most telling findings that both have."""


def similar_diseases(profiles: Profiles, disease: str, most: int = 5) -> list[SimilarDisease]:
    """`disease` is a name, or an OMIM or ORPHA id. Empty when HPO has no disease of that name.

    The disease's own subtypes, and other diseases of its own genes, are left out: they are no new leads.
    """
    if not (own := named(disease, [(other.id, other.name) for other in profiles.diseases])):
        return []
    weighted = unit_rows(profiles.implied_by_disease.sqrt().multiply(profiles.information).tocsr())
    profile = weighted[own].sum(axis=0)
    similarity = weighted @ (profile / np.linalg.norm(profile))
    typical = profiles.recorded[own].sum(axis=0) * profiles.information
    taken = [family_words(profiles.diseases[number].name) for number in own]
    genes = {gene for number in own for gene in profiles.diseases[number].genes}
    found: list[SimilarDisease] = []
    for number in np.argsort(-similarity):
        id, name, _, its_genes = profiles.diseases[number]
        if len(found) == most or similarity[number] < _LEAST_SIMILARITY:
            break
        if any(stem <= family_words(name) for stem in taken) or (its_genes and genes.issuperset(its_genes)):
            continue
        taken.append(family_words(name))
        both = typical * profiles.implied_by_disease[[number]].toarray()[0]
        shared = [profiles.ontology.name(profiles.terms[t]) for t in np.argsort(-both)[:4] if both[t]]
        score = round(float(similarity[number]), 2)
        found.append(SimilarDisease(id=id, name=name, genes=its_genes, similarity=score, shared=shared))
    return found
