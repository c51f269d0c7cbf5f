"""What a case's session stores. A case is worked on within turns, so it takes no steps and never queues."""

from pydantic import BaseModel

from deepboner.research.genetics.case import Case
from deepboner.research.state import Usage


class CaseState(BaseModel):
    case: Case = Case()
    earlier: list[Case] = []
    """The terms and sex before each change, latest last. Variants are left out."""
    reasons: dict[str, str] = {}
    """A model's checked reasoning by gene, for the present terms."""
    usage: Usage = Usage()
