"""A research session: how it begins, takes its steps and is stopped."""

import re
from asyncio import to_thread

from deepboner.bot.conversation.results import result_card, result_files
from deepboner.bot.messages import Reply
from deepboner.bot.services import Services
from deepboner.bot.step import Step
from deepboner.bot.store.sessions import Session
from deepboner.bot.turn import Turn
from deepboner.research.agents.roles import UnclearQuestion
from deepboner.research.evidence.conditions import find_conditions
from deepboner.research.privacy import without_identifiers
from deepboner.research.prose import bold, note, paragraph
from deepboner.research.report.assemble import assemble
from deepboner.research.state import State

KIND = "research"

# "Deep" also begins the names of conditions and treatments.
_DEEP = re.compile(
    r"deep(?:\s*:\s*|\s+(?!vein|venous|brain|infiltrat|endometri|tissue|sleep|sedation|neck|wound|learning))(?=\S)",
    re.IGNORECASE,
)
_REFERS_BACK = re.compile(r"^\W*(?:and|what about|how about)\b|\b(?:it|its|they|them|their)\b", re.IGNORECASE)


async def begin(turn: Turn, text: str) -> None:
    keyword = _DEEP.match(text)
    question = text[keyword.end() :] if keyword else text
    deep = bool(keyword) or turn.message.deep
    title = await to_thread(without_identifiers, question)
    asked = f"{turn.message.sender.name} asked. I will post each round here, and then the report."
    blocks = [paragraph(bold("Researching in depth: " if deep else "Researching: "), title), note(asked)]
    if turn.message.mention_needed:
        blocks.append(note("Mention me in follow-ups: on this server I cannot read other messages."))
    await turn.start(KIND, title, Reply(blocks=blocks), turn.services.engine().start(question, deep=deep))


async def stands_alone(text: str) -> bool:
    """A question that names a condition and points back at nothing is a new one."""
    return not _REFERS_BACK.search(text) and bool(await to_thread(find_conditions, text, typed=True))


async def advance(services: Services, session: Session) -> Step:
    """Reporting is a step of its own, so resuming a finished session posts its result afresh."""
    state = await services.sessions.load(session, State)
    if state.step == "done":
        report = await to_thread(assemble, state)
        return Step(replies=[await result_card(report), *await result_files(services, report)], then="idle")
    try:
        state, progress = await services.engine(session).advance(state)
    except UnclearQuestion as unclear:
        return Step(replies=[Reply(blocks=[paragraph(str(unclear))])], then="declined")
    return Step(state, [Reply(blocks=blocks) for blocks in progress])


async def stop(turn: Turn) -> None:
    if not turn.current.busy:
        turn.say(Reply(blocks=[paragraph("Nothing is running here.")]))
        return
    await turn.halt()
    state = await turn.load(State)
    if state.step != "done":
        state = await turn.services.engine(turn.session).stop(state)
    report = await to_thread(assemble, state)
    await turn.say_now("result", await result_card(report))
    turn.say(*await result_files(turn.services, report))
    turn.update(state)
    turn.finish()
