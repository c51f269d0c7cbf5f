"""Opening a case with a model's help in reading its description."""

import asyncio
from collections.abc import Sequence

from deepboner.research.agents.model.calls import Caller
from deepboner.research.agents.model.meter import Meter
from deepboner.research.genetics.case import Case
from deepboner.research.genetics.geneticist import Geneticist
from deepboner.research.genetics.inputs.files import File
from deepboner.research.genetics.phenotypes import PatientTerm
from deepboner.research.genetics.text.choosing import read_with_model


async def extend_with_model(
    geneticist: Geneticist, case: Case, text: str, files: Sequence[File], caller: Caller, meter: Meter
) -> Case:
    """As `Geneticist.extend`. Only prose goes to the model, and only to one that may read patients."""
    descriptions: list[str] = []

    def collect(prose: str) -> list[PatientTerm]:
        descriptions.append(prose)
        return []

    if not caller.may_read_patients:
        return await asyncio.to_thread(geneticist.extend, case, text, files)
    await asyncio.to_thread(geneticist.take_in, text, files, collect)
    reader = await asyncio.to_thread(lambda: geneticist.reader)
    readings = {prose: await read_with_model(prose, reader, caller, meter) for prose in descriptions}
    case = await asyncio.to_thread(geneticist.extend, case, text, files, read=lambda p: readings[p].terms)
    notices = dict.fromkeys(reading.notice for reading in readings.values() if reading.notice)
    return case.model_copy(update={"notices": [*case.notices, *notices]})
