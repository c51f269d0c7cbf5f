"""Which messages belong to a case. It imports the genetics engine only once one does."""

import re
from asyncio import to_thread
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module

from deepboner.bot.conversation.cases import opening
from deepboner.bot.conversation.cases.handover import is_handed_over
from deepboner.bot.conversation.cases.opening import KIND, Opening
from deepboner.bot.conversation.cases.requests import is_about_findings, is_for_case, ranked_in, request_of
from deepboner.bot.conversation.cases.uploads import is_patient_file
from deepboner.bot.conversation.cases.wording import pattern
from deepboner.bot.conversation.finding import session_meant
from deepboner.bot.conversation.intents import Intent, intent_of, is_addressed
from deepboner.bot.conversation.replies import plain
from deepboner.bot.messages import Incoming
from deepboner.bot.platform import Refused
from deepboner.bot.spending import OverLimit
from deepboner.bot.store.sessions import Session
from deepboner.bot.store.tables import sessions
from deepboner.bot.turn import Turn
from deepboner.research.agents.question import LONGEST_QUESTION
from deepboner.research.evidence.drugs import find_drugs
from deepboner.research.genetics.errors import CaseError
from deepboner.research.genetics.inputs.ids import ids_in
from deepboner.research.genetics.release import ReleaseError
from deepboner.research.privacy import describes_a_patient, has_identifiers

# These return a research report to their caller, and have another way in for a case.
_ELSEWHERE = {"terminal": "the command “deepboner genes”", "mcp": "the tool rank_genes"}


def is_for_bot(message: Incoming, session: Session) -> bool:
    """In a case's thread, or in the thread of research that a case led to."""
    is_near = session.kind == KIND or ("case" in session.memory and _returns_to_case(message, session))
    return is_near and is_for_case(message, session)


async def take(turn: Turn) -> bool:
    """Handle a message that opens a case or returns to one, and say whether this was one."""
    if is_handed_over(turn):
        await _import_engine()
        from deepboner.bot.conversation.cases import editing

        with _privately(turn):
            await editing.read_first(turn)
        return True
    if opened := await _opening(turn):
        if way := _ELSEWHERE.get(turn.platform.name):
            turn.say(plain(f"That is a rare-disease case. Give it to {way}."))
            turn.outcome.scrub = True
            return True
        await _import_engine()
        from deepboner.bot.conversation.cases import editing

        with _privately(turn):
            await editing.begin(turn, opened)
        return True
    if case := await _case_meant(turn):
        turn.session = case
        await respond(turn, intent_of(turn.message))
    return case is not None


async def respond(turn: Turn, intent: Intent) -> None:
    await _import_engine()
    from deepboner.bot.conversation.cases.thread import converse

    with _privately(turn):
        await converse(turn, intent)


async def wipe_if_personal(turn: Turn) -> None:
    """Any message about a patient is wiped from the database's log as it leaves the inbox."""
    text = turn.message.text
    is_personal = turn.message.uploads or len(text) > LONGEST_QUESTION or describes_a_patient(text)
    turn.outcome.scrub = bool(turn.outcome.scrub or is_personal or await to_thread(has_identifiers, text))


@contextmanager
def _privately(turn: Turn) -> Iterator[None]:
    """Refusals are answered here, so that the turn still ends with the message being wiped."""
    try:
        yield
    except (CaseError, OverLimit, ReleaseError) as error:
        turn.say(plain(str(error)))
    except Refused as refusal:
        turn.whisper(plain(str(refusal)))
    turn.outcome.scrub = True


async def _opening(turn: Turn) -> Opening | None:
    message, session = turn.message, turn.session
    if not is_addressed(message):
        return None
    has_case = session is not None and (session.kind == KIND or "case" in session.memory)
    if new := re.match(r"\s*new\s*:", message.text, re.IGNORECASE):
        message, has_case = message.model_copy(update={"text": message.text[new.end() :]}), False
    if opened := opening.by_keyword(message):
        # In a case, "genes" alone asks for the ranking, or hands in a file.
        return None if has_case and not opened.description.strip(" ?") and not opened.here else opened
    if has_case:
        is_new = bool(turn.current.memory.get("words")) and await _is_another_patient(turn)
    else:
        genetics = turn.services.genetics
        is_new = opening.brings_a_case(message) or await opening.describes_a_case(message, genetics)
    return Opening(message.text.strip()) if is_new else None


async def _is_another_patient(turn: Turn) -> bool:
    """Two patients must not be merged into one case, least of all in a DM that has no threads."""
    message = turn.message
    text = message.text[:LONGEST_QUESTION]
    if (
        turn.current.place.thread is None
        and len(ids_in(text)) > 2
        and re.match(r"\W*HP", text, re.IGNORECASE)
    ):
        return True
    if pattern("opening", "introduces").match(text) and not pattern("opening", "asks_for_drugs").search(text):
        return True
    goes_on = request_of(message).action in ("edit", "unasked", "why")
    return not goes_on and await opening.describes_a_case(message, turn.services.genetics)


async def _case_meant(turn: Turn) -> Session | None:
    message, session = turn.message, turn.session
    request = request_of(message)
    if session is None:
        return await _latest_in_dm(turn) if request.action == "edit" else None
    if session.kind == KIND:
        # A description may be longer than a question may, and "forget the ataxia" deletes no session.
        is_edit = request.action == "edit" and intent_of(message).action != "forget"
        return session if is_edit or len(message.text) > LONGEST_QUESTION else None
    if "case" in session.memory and _returns_to_case(message, session):
        return await turn.services.sessions.get(session.memory["case"])
    return None


async def _latest_in_dm(turn: Turn) -> Session | None:
    """Outside its thread, "add seizures" would otherwise start research on seizures."""
    place = turn.message.place
    if not place.direct or not re.match(r"(?:add|remove|negate|no)\b", turn.message.text, re.IGNORECASE):
        return None
    here = (sessions.c.platform == place.platform, sessions.c.channel == place.channel)
    latest = await turn.services.sessions.find(*here, limit=1)
    is_case = latest and latest[0].kind == KIND
    return await session_meant(turn, Intent("add", turn.message.text)) if is_case else None


async def _import_engine() -> None:
    """It takes a second, for which the event loop must not stop."""
    await to_thread(import_module, "deepboner.bot.conversation.cases.thread")


def _returns_to_case(message: Incoming, research: Session) -> bool:
    """Whatever could be meant for the research is left to it."""
    request = request_of(message)
    text, names_a_gene = request.text, bool(ranked_in(request.text, research))
    match request.action:
        case "files":
            return any(map(is_patient_file, message.uploads)) or opening.brings_a_case(message)
        case "edit":
            is_steering = intent_of(message).action in ("limit", "correct", "undo", "forget")
            is_steering |= text.lower().startswith("exclude")
            return not is_steering and all(is_about_findings(edit, research) for edit in request.edits)
        case "export":
            return bool(pattern("talk", "names_the_case").search(text))
        case "treatments" | "why":
            return names_a_gene and not find_drugs(text) and len(text.split()) <= 6
        case "unasked":
            return "look for" in text or bool(pattern("talk", "names_the_case").search(text))
        case "genes" | "variants" | "terms" | "differential":
            return (
                len(text.split()) <= 6
                and not find_drugs(text)
                and "candidates" not in text
                and "top" not in text
            )
        case _:
            return False
