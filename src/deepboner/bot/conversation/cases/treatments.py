"""From a case to repurposing research in the same thread. Only names of a disease and a gene go along."""

from asyncio import to_thread

from deepboner.bot.conversation import research
from deepboner.bot.conversation.cases.diseases import plan_for
from deepboner.bot.conversation.finding import subject_of
from deepboner.bot.conversation.replies import plain
from deepboner.bot.messages import Button, Reply
from deepboner.bot.store.sessions import Session
from deepboner.bot.turn import Turn
from deepboner.research.agents.queries import first_queries
from deepboner.research.genetics.matches import DiseaseMatch
from deepboner.research.plan import Plan
from deepboner.research.prose import bold, code, note, paragraph

_INHERITED = ("genes", "words", "told_to_mention")


def question_of(plan: Plan) -> str:
    assert plan.condition
    return f"What existing drugs might help treat {plan.condition.name}?"


async def begin(turn: Turn, disease: DiseaseMatch) -> None:
    case, plan = turn.current, await to_thread(plan_for, disease)
    question = question_of(plan)
    latest = await turn.services.sessions.at(case.place)
    if latest and latest.busy:
        turn.say(
            plain("Research is running in this thread. Ask again when it ends, or say ", code("stop"), ".")
        )
        return
    state = turn.services.engine().start(question)
    state.plan, state.similar, state.queries, state.step = plan, plan.similar, first_queries(plan), "search"
    blocks = [
        paragraph(bold("Researching: "), question),
        note(
            f"{turn.message.sender.name} asked. This is research on {disease.name} ({disease.id}), not a "
            "diagnosis, and no finding or variant of the patient goes into the searches. "
            "The case stays open here: change its terms, or say ",
            code("export case"),
            ".",
        ),
    ]
    buttons = [
        Button(label=word, command=word.lower(), session=turn.new_session_id) for word in ("Stop", "Status")
    ]
    # In a DM the request may stand outside the case's thread.
    turn.message = turn.message.model_copy(update={"place": case.place})
    await turn.start(research.KIND, question, Reply(blocks=blocks, buttons=buttons), state)
    turn.current.memory["subject"] = await to_thread(subject_of, question)
    link_to(case, turn.current)


def link_to(case: Session, later: Session) -> None:
    """A thread's messages go to its latest session, so that has to know of the case."""
    later.memory |= {"case": case.id} | {key: case.memory[key] for key in _INHERITED if key in case.memory}
