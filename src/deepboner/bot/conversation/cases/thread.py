"""The conversation in a case's thread."""

import re
from asyncio import to_thread

from deepboner.bot.conversation import research
from deepboner.bot.conversation.cases import answers, editing, naming, ranking, results, treatments
from deepboner.bot.conversation.cases.diseases import disease_of
from deepboner.bot.conversation.cases.requests import Request, request_of
from deepboner.bot.conversation.cases.state import CaseState
from deepboner.bot.conversation.cases.wording import pattern
from deepboner.bot.conversation.examples import case_examples
from deepboner.bot.conversation.intents import Intent, is_addressed
from deepboner.bot.conversation.replies import button, plain
from deepboner.bot.messages import Reply
from deepboner.bot.turn import Turn
from deepboner.research.evidence.conditions import find_conditions
from deepboner.research.evidence.drugs import find_drugs
from deepboner.research.genetics.case import CaseResult
from deepboner.research.genetics.geneticist import Geneticist
from deepboner.research.genetics.matches import DiseaseMatch
from deepboner.research.privacy import describes_a_patient
from deepboner.research.prose import Block, code, paragraph

_LISTS = {"unasked": answers.unasked, "differential": answers.differential, "terms": answers.terms}


async def converse(turn: Turn, intent: Intent) -> None:
    request, state = request_of(turn.message), await turn.load(CaseState)
    if turn.message.kind == "command":
        # Only its sender sees a slash command, but what it does to a shared case is for everyone to see.
        turn.whisper(plain("I will answer in the thread."))
        turn.message = turn.message.model_copy(update={"kind": "message", "mentions_bot": True})
    if request.action == "files":
        await editing.take_more(turn, state, request.text)
    elif intent.action == "new":
        await research.begin(turn, intent.text)
    elif intent.action == "undo" and request.action != "edit":
        await editing.undo(turn, state)
    elif request.action == "edit":
        await editing.edit(turn, state, request.edits)
    elif intent.action == "stop":
        await research.stop(turn, intent.text)
    elif not (intent.action == "silent" and is_addressed(turn.message)):
        await _answer(turn, state, request, intent)


async def _answer(turn: Turn, state: CaseState, request: Request, intent: Intent) -> None:
    result, engine = await ranking.result_of(turn, state), await ranking.geneticist(turn)
    if request.action == "export" or intent.action == "export":
        await results.send_export(turn, result, request.text)
    elif intent.action == "status":
        turn.say(results.card(turn, result))
    elif intent.action == "sources":
        turn.say(plain(f"The ranking was made on this installation, with no search. {result.credit}"))
    elif request.action == "treatments" and await to_thread(_is_a_question, request.text, engine):
        await _research(turn, request.text, result, engine)
    elif not result.error and (blocks := await to_thread(_from_result, request, result, engine)):
        genes = await to_thread(naming.genes_in, request.text, result, engine)
        offers = [f"Treatments for {gene}" for gene in genes[:2]]
        turn.say(Reply(blocks=blocks, buttons=[button(turn, offer, offer) for offer in offers]))
    else:
        await _otherwise(turn, state, intent)


def _from_result(request: Request, result: CaseResult, engine: Geneticist) -> list[Block]:
    text, action = request.text, request.action
    if action in _LISTS:
        return _LISTS[action](result)
    if (action == "other" and len(text.split()) > 5) or find_drugs(text):
        return []
    if action == "genes":
        return answers.genes(result, text)
    if genes := naming.genes_in(text, result, engine):
        return answers.about_genes(genes, result, engine)
    if action == "variants":
        return answers.variants(result)
    if action != "why":
        return []
    if disease := naming.disease_in(text, result):
        return answers.about_disease(disease, result)
    if symbols := [symbol for symbol in naming.symbols_in(text) if not symbol.isalpha()]:
        return [paragraph(f"HPO {result.hpo_release} has no gene {symbols[0]}. Check its current symbol.")]
    if re.match(r"why not\b|(?:is|could) (?:it|this)\b", text, re.IGNORECASE) and find_conditions(
        text, typed=True
    ):
        return [
            paragraph(
                "That is not among the leading diseases. Name its gene, and I will say where it stands."
            )
        ]
    is_bare = re.fullmatch(
        r"(?:why|explain)(?: (?:is|that|this|it|so|gene|one|the ranking))*", text, re.IGNORECASE
    )
    return (
        answers.about_genes([results.leaders(result)[0].gene], result, engine)
        if is_bare and result.genes
        else []
    )


def _is_a_question(text: str, engine: Geneticist) -> bool:
    """And not more of the history: "seizures, treated with valproate"."""
    asks = re.match(
        r"(?:what|which|any|is|are|how|can|could|do|does|find|research|look|search|show)\b", text, re.I
    )
    return bool(asks or pattern("questions", "treatments").match(text) or not engine.reader.read(text))


async def _research(turn: Turn, text: str, result: CaseResult, engine: Geneticist) -> None:
    if disease := await to_thread(disease_meant, text, result, engine):
        await treatments.begin(turn, disease)
    elif await to_thread(research.is_researchable, text):
        await _begin_research(turn, text)
    else:
        turn.say(plain("Name a ranked gene or a disease, as in ", code("treatments for Rett syndrome"), "."))


def disease_meant(text: str, result: CaseResult, engine: Geneticist) -> DiseaseMatch | None:
    """The one named, or else the leader. None when the question is about a drug or another condition."""
    if result.error or find_drugs(text):
        return None
    genes = naming.genes_in(text, result, engine)
    disease = naming.disease_in(text, result)
    if disease and (not genes or genes[0] in disease.name):
        return disease
    if genes:
        match = answers.match_of(genes[0], result, engine)
        return disease_of(match) if match else None
    if find_conditions(text, typed=True) or naming.symbols_in(text) or research.is_researchable(text):
        return None
    return next(map(disease_of, results.leaders(result)), None)


async def _otherwise(turn: Turn, state: CaseState, intent: Intent) -> None:
    """More findings, a research question, or neither."""
    text = turn.message.text.strip()
    is_question = text.endswith("?") and len(re.findall(r"[.!]\s", text)) == 0
    if not is_addressed(turn.message):
        return
    is_of_research = bool(find_drugs(text) or re.match(r"deep\b(?! tendon|[ -]set)", text, re.IGNORECASE))
    is_history = not is_question and (describes_a_patient(text) or len(text.split()) > 8)
    if is_of_research and not is_history and await to_thread(research.is_researchable, text):
        await _begin_research(turn, text)
    elif (not is_question or not state.case.terms) and intent.action not in (
        "watch",
        "unwatch",
        "recheck",
        "deeper",
        "limit",
    ):
        await editing.take_more(turn, state, text)
    else:
        turn.say(Reply(blocks=[paragraph("I cannot answer that from this case."), *case_examples()]))


async def _begin_research(turn: Turn, question: str) -> None:
    case = turn.current
    await research.begin(turn, question)
    treatments.link_to(case, turn.current)
