"""What a ranking says of a gene or a disease."""

from typing import Literal

from pydantic import BaseModel


class NamedTerm(BaseModel, frozen=True):
    id: str
    name: str


class NearMatch(BaseModel):
    """A patient's term that is not recorded for the gene, though something else under its parent is."""

    term: NamedTerm
    through: NamedTerm


class DiseaseMatch(BaseModel):
    id: str
    name: str
    inheritance: list[str]
    genes: list[str]
    hpo_ids: list[str]
    """The patient's terms that HPO records for the disease, as they are or in a more specific form."""

    @property
    def url(self) -> str:
        return f"https://hpo.jax.org/browse/disease/{self.id}"


class GeneMatch(BaseModel):
    gene: str
    rank: int
    tier: Literal[1, 2]
    """1: it matches at least one of the given terms. 2: it is reached only through their parent terms."""
    score: float
    """Log odds against the best gene. It orders genes within a tier, and is no probability of a diagnosis."""
    hpo_ids: list[str]
    """The patient's terms that HPO records for any disease of the gene."""
    count: int
    near: list[NearMatch]
    against: list[NamedTerm]
    """Findings that the patient lacks and that are frequent in the gene's best-matching disease."""
    diseases: list[DiseaseMatch]
    reasoning: str
    reasoned_by: Literal["code", "model"] = "code"


class UnaskedFinding(BaseModel):
    """A finding worth looking for, because some of the leading genes cause it and others are not known to."""

    id: str
    name: str
    favours: list[str]


class Ranking(BaseModel):
    genes: list[GeneMatch] = []
    second_tier: list[GeneMatch] = []
    """The best of tier two, which seldom reaches `genes`."""
    tier_sizes: tuple[int, int] = (0, 0)
    differential: list[DiseaseMatch] = []
    unasked: list[UnaskedFinding] = []
