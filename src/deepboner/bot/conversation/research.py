"""A research session: how it begins, takes its steps and is stopped."""

import re
from asyncio import to_thread

from deepboner.bot.conversation.adding import read_uploads
from deepboner.bot.conversation.finding import similar_question, subject_of
from deepboner.bot.conversation.replies import plain
from deepboner.bot.conversation.results import result_card, result_files
from deepboner.bot.local_platform import LocalPlatform
from deepboner.bot.messages import Button, Reply
from deepboner.bot.services import Services
from deepboner.bot.step import Step
from deepboner.bot.store.sessions import Session
from deepboner.bot.turn import Turn
from deepboner.research.agents.question import understand
from deepboner.research.agents.roles import UnclearQuestion
from deepboner.research.privacy import without_identifiers
from deepboner.research.prose import Block, bold, note, paragraph
from deepboner.research.report.assemble import assemble
from deepboner.research.state import State

KIND = "research"

# "Deep" also begins the names of conditions and treatments.
_DEEP = re.compile(
    r"deep(?:\s*:\s*|\s+(?!vein|venous|brain|infiltrat|endometri|tissue|sleep|sedation|neck|wound|learning))(?=\S)",
    re.IGNORECASE,
)


async def begin(turn: Turn, text: str) -> None:
    keyword = _DEEP.match(text)
    question = text[keyword.end() :] if keyword else text
    deep = bool(keyword) or turn.message.deep
    title = await to_thread(without_identifiers, question)
    subject = await to_thread(subject_of, title)
    # A chat thread's checkpoint and files are shared, so they hold no patient's name.
    kept = question if isinstance(turn.platform, LocalPlatform) else title
    state, problems = await _with_uploads(turn, turn.services.engine().start(kept, deep=deep))
    blocks = [
        paragraph(bold("Researching in depth: " if deep else "Researching: "), title),
        note(f"{turn.message.sender.name} asked. I will post each round here, and then the report."),
        *await similar_question(turn, subject),
        *mention_note(turn),
    ]
    buttons = [
        Button(label=word, command=word.lower(), session=turn.new_session_id) for word in ("Stop", "Status")
    ]
    await turn.start(KIND, title, Reply(blocks=blocks, buttons=buttons), state)
    turn.current.memory |= {"subject": subject, "told_to_mention": turn.message.mention_needed}
    if problems:
        turn.say(Reply(blocks=[paragraph(problem) for problem in problems]))


def is_researchable(text: str) -> bool:
    try:
        plan, _ = understand(text)
    except UnclearQuestion:
        return False
    return plan.condition is not None


def mention_note(turn: Turn) -> list[Block]:
    """Said once in a thread."""
    if not turn.message.mention_needed or (turn.session and turn.session.memory.get("told_to_mention")):
        return []
    return [note("Mention me in follow-ups: on this server I cannot read other messages.")]


async def advance(services: Services, session: Session) -> Step:
    """Reporting is a step of its own, so resuming a finished session posts its result afresh."""
    state = await services.sessions.load(session, State)
    if state.step == "done":
        report = await to_thread(assemble, state)
        card = await result_card(report, session)
        return Step(replies=[card, *await result_files(report, services.report_files)], then="idle")
    try:
        state, progress = await services.engine(session).advance(state)
    except UnclearQuestion as unclear:
        return Step(replies=[plain(str(unclear))], then="declined")
    return Step(state, [Reply(blocks=blocks) for blocks in progress])


async def stop(turn: Turn, _text: str) -> None:
    if not turn.current.busy:
        turn.say(plain("Nothing is running here."))
        return
    await turn.halt()
    state = await turn.load(State)
    if state.step != "done":
        state = await turn.services.engine(turn.session).stop(state)
    report = await to_thread(assemble, state)
    await turn.say_now("result", await result_card(report, turn.current))
    turn.say(*await result_files(report, turn.services.report_files))
    turn.current.memory["stopped_at"] = turn.received.number
    turn.update(state)
    turn.finish()


async def _with_uploads(turn: Turn, state: State) -> tuple[State, list[str]]:
    if not turn.message.uploads:
        return state, []
    files, problems = await read_uploads(turn)
    added = await turn.services.engine().add(state, [], files, by=turn.message.sender.name)
    return added.state.model_copy(update={"version": state.version}), problems + added.problems
