"""A hypothesis is a chain from a drug to an effect, each link cited or marked as conjecture."""

from pydantic import BaseModel

from deepboner.research.evidence.findings import Passage


class TargetLink(BaseModel):
    """A drug acts on a target, by a database's account."""

    drug: str
    target: str
    mechanism: str
    stage: str = "UNKNOWN"
    """The furthest clinical stage, for any disease and in any country."""
    record: str
    """Id of the `database` record whose text holds `mechanism`."""
    association: Passage | None = None
    """The database's statement that the target is associated with the condition."""


class Link(BaseModel):
    start: str
    end: str
    support: Passage | None = None
    """None marks the link as conjecture."""


class Hypothesis(BaseModel):
    drug: str
    links: list[Link]
    """Drug to target, target to pathway, pathway to effect. A step that nothing names is left out."""
    supporting: list[str] = []
    """Ids of the records whose findings are for it."""
    opposing: list[str] = []
