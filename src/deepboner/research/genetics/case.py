"""One patient's case, and its result. Neither holds a description, a file's name or a sample's name."""

from pydantic import BaseModel

from deepboner.research.genetics.matches import Ranking
from deepboner.research.genetics.phenotypes import PatientTerm, Sex
from deepboner.research.genetics.variants.candidates import VariantRanking
from deepboner.research.genetics.variants.pedigree import Person
from deepboner.research.genetics.variants.variant import Shortlist


class Case(BaseModel):
    terms: list[PatientTerm] = []
    sex: Sex | None = None
    shortlist: Shortlist | None = None
    pedigree: list[Person] | None = None
    """A PED file that waits for its VCF."""
    notices: list[str] = []
    """What the latest input or edit left out or changed."""


class CaseResult(Ranking):
    observed: list[PatientTerm]
    excluded: list[PatientTerm]
    sex: Sex | None
    variants: VariantRanking | None = None
    notices: list[str]
    error: str | None = None
    """Why nothing could be ranked."""
    hpo_release: str
    credit: str
