"""The genetics engine as a turn uses it: off the event loop, and with the model where there is one."""

from asyncio import to_thread
from collections.abc import Sequence
from typing import TYPE_CHECKING

from deepboner.bot.conversation.cases.state import CaseState
from deepboner.bot.turn import Turn
from deepboner.research.genetics.case import Case, CaseResult
from deepboner.research.genetics.geneticist import Geneticist
from deepboner.research.genetics.inputs.files import File

if TYPE_CHECKING:
    from deepboner.research.agents.model.calls import Caller
    from deepboner.research.agents.model.meter import Meter

_WITHHELD = "This channel is now shared with another organisation, so the variants are left out."


async def geneticist(turn: Turn) -> Geneticist:
    return await to_thread(turn.services.genetics.geneticist)


async def extended(turn: Turn, state: CaseState, case: Case, text: str, files: Sequence[File] = ()) -> Case:
    engine = await geneticist(turn)
    if (model := _model(turn, state)) is None:
        return await to_thread(engine.extend, case, text, files)
    from deepboner.research.genetics.model.reading import extend_with_model

    return await extend_with_model(engine, case, text, files, *model)


async def result_of(turn: Turn, state: CaseState) -> CaseResult:
    case = state.case
    if case.shortlist and turn.current.place.shared_outside:
        case = case.model_copy(update={"shortlist": None, "notices": [_WITHHELD, *case.notices]})
    result = await to_thread((await geneticist(turn)).result, case)
    for match in result.genes:
        if match.gene in state.reasons:
            match.reasoning, match.reasoned_by = state.reasons[match.gene], "model"
    return result


async def ranked_afresh(turn: Turn, state: CaseState) -> CaseResult:
    """After a change. The model's reasoning is kept in `state`, so questions and exports cost nothing."""
    state.reasons = {}
    result = await result_of(turn, state)
    if model := _model(turn, state):
        from deepboner.research.genetics.model.explaining import explain

        result = await explain(result, await geneticist(turn), *model)
        state.reasons = {
            match.gene: match.reasoning for match in result.genes if match.reasoned_by == "model"
        }
    return result


def _model(turn: Turn, state: CaseState) -> "tuple[Caller, Meter] | None":
    """A case has one token budget for its whole life."""
    if turn.services.roles is None:
        return None
    from deepboner.research.agents.model.meter import Meter
    from deepboner.research.agents.model.roles import ModelRoles

    if not isinstance(turn.services.roles, ModelRoles):
        return None
    left = max(turn.services.settings.deepboner_token_budget - state.usage.tokens, 0)
    return turn.services.roles.caller, Meter(state.usage, left)
