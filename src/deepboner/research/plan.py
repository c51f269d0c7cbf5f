"""What a question means, and the searches that could answer it."""

from typing import Literal

from pydantic import BaseModel

Shape = Literal["condition", "class", "target", "drug_for_condition", "uses_of_drug", "comparison"]
Focus = Literal["any", "treatment", "randomised", "reviews", "mechanism", "negative"]


class Concept(BaseModel):
    name: str
    synonyms: list[str] = []

    @property
    def terms(self) -> list[str]:
        return list(dict.fromkeys([self.name, *self.synonyms]))


class Query(BaseModel):
    """Concepts joined by AND, the terms of each by OR. Each source puts it in its own syntax."""

    condition: Concept | None = None
    drug: Concept | None = None
    """One drug with its other names, or several drugs as alternatives."""
    topics: list[Concept] = []
    """A symptom, target, pathway or population."""
    focus: Focus = "any"
    since: int | None = None
    limit: int = 60
    """The most records to take from one source."""
    sources: list[str] | None = None
    """None asks every source."""


class Plan(BaseModel):
    shape: Shape = "condition"
    condition: Concept | None = None
    aspect: Concept | None = None
    """The symptom or outcome asked about: fatigue, in "long COVID fatigue"."""
    qualifiers: list[Concept] = []
    """A population or form, such as "children" or "refractory". They steer searches, but not grades."""
    drugs: list[str] = []
    """Generic names of the drugs that the question names."""
    drug_class: Concept | None = None
    target: Concept | None = None
    similar: list[Concept] = []
    """Conditions that the search was widened to. Their candidates are indirect."""
    approved_only: bool = False
    personal: bool = False
    """The asker wants to know what to take, and is referred to their clinician."""
    language: str = "English"


class Search(BaseModel):
    """One line of the search log."""

    source: str
    query: str
    """As sent."""
    round: int = 0
    hits: int | None = None
    """How many records the source holds for it. None when it failed."""
    taken: int = 0
    failure: str | None = None
    dropped_terms: list[str] = []
    """Terms that the source did not know and searched without."""
    note: str | None = None
    """Something that the reader should know, such as a library searched by keyword only."""
