"""Opening a case and changing it. Each change is answered with the new ranking."""

import re
from asyncio import to_thread

from deepboner.bot.conversation.cases import ranking, results, uploads
from deepboner.bot.conversation.cases.changes import deeds, what_moved
from deepboner.bot.conversation.cases.handover import hand_over
from deepboner.bot.conversation.cases.opening import KIND, Opening
from deepboner.bot.conversation.cases.requests import Edit
from deepboner.bot.conversation.cases.state import CaseState
from deepboner.bot.conversation.cases.wording import pattern
from deepboner.bot.conversation.intents import is_addressed
from deepboner.bot.conversation.replies import button, plain
from deepboner.bot.conversation.research import mention_note
from deepboner.bot.messages import Reply
from deepboner.bot.turn import Turn
from deepboner.research.genetics.case import Case, CaseResult
from deepboner.research.genetics.errors import CaseError
from deepboner.research.genetics.geneticist import Geneticist
from deepboner.research.genetics.output.summary import terms
from deepboner.research.prose import bold, code, listing, note, paragraph

TITLE = "Rare-disease case"

_MOST_UNDONE = 20
_REMEMBERED_GENES = 40


async def begin(turn: Turn, opening: Opening) -> None:
    uploads.check_uploads(turn)
    message = turn.message
    direct = message.kind == "command" and not opening.here
    if direct and not turn.services.settings.deepboner_direct_messages:
        raise CaseError(
            "I am set up to work in channels only. To run the case in this one, begin with “genes here:”."
        )
    blocks = [
        paragraph(bold(TITLE), f", opened by {message.sender.name}."),
        note("I keep the HPO terms and the filtered variants, and not the description or the files."),
        *mention_note(turn),
    ]
    await turn.start(KIND, TITLE, Reply(blocks=blocks), CaseState(), direct=direct)
    turn.finish()
    turn.current.memory["told_to_mention"] = message.mention_needed
    if opening.description.strip() or message.uploads:
        hand_over(turn, opening.description)
    else:
        turn.say(
            plain("Describe the findings here, give HPO ids, or attach a term list, phenopacket or VCF.")
        )


async def read_first(turn: Turn) -> None:
    state = await turn.load(CaseState)
    state.case = await _read(turn, state, turn.message.text)
    result = await _save(turn, state)
    turn.say(results.card(turn, result))
    if not result.error:
        hint = "Correct me in plain words, such as “add ataxia” or “no seizures”, or say "
        turn.say(Reply(blocks=[note(hint, code("help"), ".")]), *await results.files(turn, result, ["pdf"]))


async def take_more(turn: Turn, state: CaseState, text: str) -> None:
    """More of the description, or more files."""
    uploads.check_uploads(turn)
    if uploads.are_large(turn):
        await turn.spend()
    await _announce(turn, state, await _read(turn, state, text))


async def edit(turn: Turn, state: CaseState, edits: list[Edit]) -> None:
    """All of the edits are made, or none."""
    engine, case, notices = await ranking.geneticist(turn), state.case, []
    for each in edits:
        if each.verb == "describe":
            edited = await ranking.extended(turn, state, case, each.terms)
        else:
            edited = await to_thread(_edited, engine, case, each)
        case = await to_thread(_reconciled, engine, case, edited)
        notices += case.notices
    is_remark = all(each.verb == "describe" for each in edits) and not is_addressed(turn.message)
    if deeds(state.case, case) or not is_remark:
        await _announce(turn, state, case.model_copy(update={"notices": notices}))


async def undo(turn: Turn, state: CaseState) -> None:
    if not state.earlier:
        hint = " “Remove the VCF” drops the variants." if state.case.shortlist else ""
        turn.say(plain("There is no change of terms to undo.", hint))
        return
    last = state.earlier.pop()
    earlier = state.case.model_copy(update={"terms": last.terms, "sex": last.sex, "notices": []})
    await _announce(turn, state, earlier, undoing=True)


async def _read(turn: Turn, state: CaseState, text: str) -> Case:
    async with uploads.downloaded(turn) as files:
        case = await ranking.extended(turn, state, state.case, text, files)
    return await to_thread(_reconciled, await ranking.geneticist(turn), state.case, case)


def _edited(engine: Geneticist, case: Case, edit: Edit) -> Case:
    match edit.verb:
        case "sex":
            sex = "female" if edit.terms.lower() in ("female", "girl", "woman") else "male"
            return case.model_copy(update={"sex": sex, "notices": []})
        case "remove" | "negate" if pattern("clauses", "variants").match(edit.terms):
            return case.model_copy(update={"shortlist": None, "pedigree": None, "notices": []})
        case "remove":
            return engine.remove(case, edit.terms)
        case "negate":
            return engine.negate(case, edit.terms)
        case "replace":
            return engine.add(engine.remove(case, edit.terms), edit.instead)
        case _:
            return engine.add(case, edit.terms)


def _reconciled(engine: Geneticist, before: Case, after: Case) -> Case:
    """The later word wins: "no seizures" takes back "focal seizures", and the other way round."""
    new = [term for term in after.terms if term not in before.terms]
    denied = {term.id for term in new if not term.present}
    implied = {id for term in new if term.present for id in engine.ontology.ancestors(term.id)}

    def is_overruled(id: str, present: bool) -> bool:
        current = engine.ontology.current(id)
        return bool(current and denied & engine.ontology.ancestors(current)) if present else id in implied

    kept = [term for term in after.terms if term in new or not is_overruled(term.id, term.present)]
    return after.model_copy(update={"terms": kept})


async def _announce(turn: Turn, state: CaseState, case: Case, *, undoing: bool = False) -> None:
    old, before = state.case, await ranking.result_of(turn, state)
    if not (done := deeds(old, case)):
        turn.update(state)
        unchanged = " ".join(["That changed nothing.", *case.notices])
        turn.say(Reply(blocks=[paragraph(unchanged), *terms(before)]))
        return
    can_undo = not undoing and bool(old.terms) and (old.terms, old.sex) != (case.terms, case.sex)
    if can_undo:
        state.earlier = [*state.earlier, Case(terms=old.terms, sex=old.sex)][-_MOST_UNDONE:]
    state.case = case
    after = await _save(turn, state)
    said = paragraph(
        f"{turn.message.sender.name} {'undid the last change, and so ' * undoing}{listing(done)}."
    )
    buttons = [button(turn, "Undo", "undo")] if can_undo and old.shortlist is case.shortlist else []
    turn.say(Reply(blocks=[said, *what_moved(before, after)], buttons=buttons), results.card(turn, after))
    if (turn.message.uploads or before.error) and not after.error:
        turn.say(*await results.files(turn, after, ["pdf"]))


async def _save(turn: Turn, state: CaseState) -> CaseResult:
    result = await ranking.ranked_afresh(turn, state)
    turn.update(state)
    # By these, a message without a mention is known to be about the case.
    named = " ".join(f"{term.name} {term.words}" for term in state.case.terms).lower()
    turn.current.memory |= {
        "genes": [match.gene for match in results.leaders(result)[:_REMEMBERED_GENES]],
        "words": sorted({word.removesuffix("s") for word in re.findall(r"[^\W\d_]+", named)}),
    }
    return result
