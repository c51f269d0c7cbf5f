"""What is known of one patient's phenotype."""

from typing import Literal

from pydantic import BaseModel

Sex = Literal["female", "male"]


class PatientTerm(BaseModel, frozen=True):
    id: str
    name: str
    present: bool = True
    """False for a finding that was looked for and is absent."""
    words: str = ""
    """The few words that the term was read from, never a whole sentence. Empty for a term given by id."""
