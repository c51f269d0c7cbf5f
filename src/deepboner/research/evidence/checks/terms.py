"""A term that a model proposes counts only once a vocabulary or the retrieved records confirm it."""

import re
from collections.abc import Iterable

from deepboner.research.evidence.conditions import condition_concept
from deepboner.research.evidence.drugs import find_drugs, generic_name, kind_of
from deepboner.research.evidence.records import Record
from deepboner.research.plan import Concept

_TERM = re.compile(r"[^\W_][\w'/+-]{0,30}(?: [\w'/+-]{1,30}){0,4}")
# One record could have been written to plant a term.
_RECORDS_TO_CONFIRM = 2


def confirmed_drug(name: str) -> str | None:
    """A name that only ends like a drug's is not enough, since that is how a model invents one."""
    drug = generic_name(name[:100])
    return drug if drug and kind_of(drug) else None


def confirmed_term(name: str, records: Iterable[Record]) -> Concept | None:
    """A symptom, target, pathway or population."""
    if not is_term(name):
        return None
    if concept := condition_concept(name):
        return concept
    naming = sum(is_named_in(name, record.text) for record in records)
    return Concept(name=name) if naming >= _RECORDS_TO_CONFIRM else None


def is_term(name: str) -> bool:
    """A short noun phrase, with no figure of its own and no drug hidden in it."""
    has_figure = re.search(r"(?:^| )\d+ |\d{3}", name)
    return bool(_TERM.fullmatch(name)) and len(name) > 1 and not has_figure and not find_drugs(name)


def is_named_in(term: str, text: str) -> bool:
    term, text = term.lower(), text.lower()
    return term in text and re.search(rf"(?<!\w){re.escape(term)}s?(?!\w)", text) is not None
