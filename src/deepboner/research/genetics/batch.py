"""One line of a batch of cases."""

import re
from typing import Any

from pydantic import BaseModel, JsonValue, TypeAdapter, ValidationError

from deepboner.research.genetics.case import Case
from deepboner.research.genetics.errors import CaseError
from deepboner.research.genetics.geneticist import Geneticist
from deepboner.research.genetics.inputs.ids import ids_in
from deepboner.research.genetics.inputs.phenopackets import sex_named

_OBJECT = TypeAdapter(dict[str, JsonValue])


class _Term(BaseModel):
    id: str


class _Line(BaseModel):
    text: str | None = None
    observed: list[str | _Term] | str | None = None
    excluded: list[str | _Term] | str | None = None
    sex: JsonValue = None


def rank_line(geneticist: Geneticist, line: str, number: int, top: int) -> dict[str, Any]:
    """A line that cannot be used gets empty lists and an `error`, so that the batch goes on."""
    fields: dict[str, JsonValue] = {}
    try:
        fields = {key.strip().lower(): value for key, value in _OBJECT.validate_json(line).items()}
        result = geneticist.result(_case(geneticist, _Line.model_validate(fields)), top)
    except (ValidationError, CaseError) as error:
        cause = f"Line {number}: {_cause(error)}"
        result = geneticist.result(Case()).model_copy(update={"error": cause})
    return {
        "id": fields.get("id"),
        **result.model_dump(mode="json", exclude=None if result.error else {"error"}),
    }


def _case(geneticist: Geneticist, line: _Line) -> Case:
    by_id = geneticist.open_ids(_ids(line.observed), _ids(line.excluded))
    by_text = geneticist.open(line.text or "")
    given = {term.id for term in by_id.terms}
    return Case(
        terms=by_id.terms + [term for term in by_text.terms if term.id not in given],
        sex=sex_named(line.sex) or by_text.sex,
        notices=by_id.notices + by_text.notices,
    )


def _ids(given: list[str | _Term] | str | None) -> list[str]:
    if isinstance(given, str):
        return ids_in(given) or re.findall(r"\S+", given)
    return [term if isinstance(term, str) else term.id for term in given or []]


def _cause(error: ValidationError | CaseError) -> str:
    if isinstance(error, CaseError):
        return str(error)
    fault = error.errors()[0]
    return f"{fault['loc'][0] if fault['loc'] else 'not a JSON object'}: {fault['msg']}."
