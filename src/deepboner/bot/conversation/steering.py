"""Colleagues' changes to a session. Each is answered with what moved, and makes a new version."""

from asyncio import to_thread
from collections.abc import Callable

from deepboner.bot.conversation.followups import context_of
from deepboner.bot.conversation.phrases import phrase
from deepboner.bot.conversation.replies import after_the_run, button, latest_state, plain
from deepboner.bot.conversation.results import version_buttons
from deepboner.bot.messages import Reply
from deepboner.bot.turn import Turn
from deepboner.research.changes import applying, requests
from deepboner.research.changes.regrading import Regrading
from deepboner.research.changes.subjects import Subjects, UnclearChange
from deepboner.research.prose import Block, Span, bullet, code, listing, note, paragraph
from deepboner.research.report.assemble import assemble
from deepboner.research.report.shortlist import Shortlist
from deepboner.research.report.wording import first_few, shorten
from deepboner.research.state import Change, State

_Request = Callable[[str, State, Subjects, str], list[Change]]

_MOST_NAMED = 6
_NO_DRUG = {"this", "it", "that", "topic", "question", "evidence", "literature", "depth", "detail", "search"}


async def exclude(turn: Turn, text: str) -> None:
    await _change(turn, text, "exclude", requests.exclusions)


async def correct(turn: Turn, text: str) -> None:
    await _change(turn, text, "correct", requests.corrections)


async def limit(turn: Turn, text: str) -> None:
    year = turn.services.clock().year
    await _change(turn, text, "only", lambda text, _state, _subjects, by: requests.limits(text, year, by))


async def undo(turn: Turn, text: str) -> None:
    await _change(turn, text, "undo", requests.to_undo)


async def dig_deeper(turn: Turn, text: str) -> None:
    session, names_a_drug = turn.current, _names_a_drug(text)
    if turn.received.deferred and turn.received.number < session.memory.get("stopped_at", 0):
        turn.say(
            plain(
                "The run was stopped after you asked me to dig deeper, so I have not. Ask again if you wish."
            )
        )
        return
    if session.busy and not names_a_drug:
        turn.say(plain("I am already searching. Ask again if the result leaves you wanting more."))
        return
    if after_the_run(turn):
        return
    state = await latest_state(turn)
    try:
        drug = await to_thread(_one_drug, turn, state, text) if names_a_drug else None
    except UnclearChange as unclear:
        turn.say(_question(turn, unclear, "dig deeper into"))
        return
    await turn.spend()
    turn.update(await to_thread(turn.services.engine(session).deepen, state, drug))
    turn.resume()
    if drug:
        session.memory["context"] = {"drugs": [drug]}
    said = f"Digging deeper{f' into {drug}' if drug else ''}, as {turn.message.sender.name} asked."
    turn.say(plain(said, buttons=[button(turn, "Stop", "stop")]))


async def announce(turn: Turn, before: State, after: State, lead: list[Block], *, undoable: bool) -> None:
    """Store the new version, and say what moved."""
    moved = await to_thread(lambda: Regrading(before, after).blocks())
    version = note(f"The report is now version {after.version}. Say ", code("report"), " to get it.")
    buttons = [button(turn, "Undo", f"undo version {after.version}")] if undoable else []
    turn.update(after, scrub=turn.outcome.scrub or (before.holds_attachments and not undoable))
    turn.say(Reply(blocks=[*lead, *moved, version], buttons=buttons + version_buttons(turn.current)))


def deeds(changes: list[Change], state: State, lead: str) -> Block:
    """One sentence: "Bob excluded pregabalin and limited the evidence to randomised trials"."""
    if len(changes) > 1 and all(change.kind == "exclude_drug" for change in changes):
        return paragraph(f"{lead} excluded {first_few([change.drug or '' for change in changes], 10)}.")
    spans = [Span(text=lead)]
    for place, change in enumerate(changes[:_MOST_NAMED]):
        spans += [Span(text="; " if place else " "), *applying.describe(change, state)]
    more = f"; and {len(changes) - _MOST_NAMED} more" if len(changes) > _MOST_NAMED else ""
    return paragraph(*spans, f"{more}.")


async def _change(turn: Turn, text: str, verb: str, request: _Request) -> None:
    if after_the_run(turn):
        return
    state, by = await latest_state(turn), turn.message.sender.name
    try:
        changes = await to_thread(lambda: request(text, state, _subjects(turn, state), by))
        if verb == "undo":
            after = applying.undo(state, changes, by)
            lead = [deeds(changes, state, f"{by} undid this:")]
        else:
            after = await to_thread(applying.apply, state, changes)
            lead = [deeds(after.changes[len(state.changes) :], state, by), *_replaced(state, after)]
    except UnclearChange as unclear:
        turn.say(_question(turn, unclear, verb))
        return
    await announce(turn, state, after, lead, undoable=verb != "undo")


def _replaced(before: State, after: State) -> list[Block]:
    ended = [old for old, new in zip(before.changes, after.changes, strict=False) if old != new]
    return [deeds([change], before, f"That replaces an earlier change: {change.by}") for change in ended]


def _subjects(turn: Turn, state: State) -> Subjects:
    return Subjects(Shortlist(assemble(state)), context_of(turn.current))


def _names_a_drug(text: str) -> bool:
    words = phrase(text, addressed=True).words.split()
    has_object = {"into", "on", "about"}.intersection(words[:-1]) and words[-1] not in _NO_DRUG
    return "DRUG" in words or bool(has_object)


def _one_drug(turn: Turn, state: State, text: str) -> str:
    drugs = _subjects(turn, state).drugs(text)
    if len(drugs) > 1:
        raise UnclearChange(
            f"I dig into one drug at a time: {listing(drugs, 'or')}?", [(d, d) for d in drugs]
        )
    return drugs[0]


def _question(turn: Turn, unclear: UnclearChange, verb: str) -> Reply:
    """Each choice is a button, and also words to type where there are no buttons."""
    choices = [(label, f"{verb} {words}".strip()) for label, words in unclear.choices]
    lines = [bullet(code(command), "" if label in command else f" · {label}") for label, command in choices]
    return Reply(
        blocks=[paragraph(str(unclear)), *lines, note("Nothing was changed.")],
        buttons=[button(turn, shorten(label, 40), command) for label, command in choices],
    )
