"""Deleting a thread's sessions at their asker's or an admin's word."""

from deepboner.bot.conversation.cases.opening import KIND as CASE
from deepboner.bot.conversation.intents import Intent
from deepboner.bot.conversation.replies import button, plain
from deepboner.bot.store.sessions import Session
from deepboner.bot.store.tables import sessions
from deepboner.bot.turn import Turn
from deepboner.research.prose import code


async def forget(turn: Turn, intent: Intent) -> None:
    place = turn.current.place
    here = await turn.services.sessions.find(
        sessions.c.platform == place.platform,
        sessions.c.channel == place.channel,
        sessions.c.thread == place.thread,
    )
    # A DM without threads holds all of a person's questions, and only the latest subject is meant.
    meant = [each for each in here if place.thread or _origin(each) == _origin(turn.current)]
    if not (doomed := await _may_delete(turn, meant)):
        asker = turn.current.asker.name
        turn.say(plain(f"Only {asker}, who asked, or an admin can have this session deleted."))
    elif not intent.plain:
        # "Forget it" more often means "never mind", and this cannot be undone.
        what = "this session" if len(doomed) == 1 else f"these {len(doomed)} sessions"
        confirm = button(turn, f"Delete {what}", "forget")
        turn.say(
            plain(f"To delete {what} and any uploads for good, say ", code("forget"), ".", buttons=[confirm])
        )
    else:
        turn.forget(*doomed)
        left = [each for each in here if each not in doomed]
        turn.say(plain(f"Deleted: {_contents(doomed)}. What was posted here stays.", _remainder(left, meant)))


async def _may_delete(turn: Turn, meant: list[Session]) -> list[Session]:
    """Research that a case led to knows the case's findings, so it goes with the case, whoever asked."""
    sender = turn.message.sender
    own = {each.id for each in meant if each.asker.id == sender.id}
    theirs = [each for each in meant if each.id in own or _origin(each) in own]
    is_admin = theirs != meant and await turn.platform.is_admin(turn.current.place, sender)
    return meant if is_admin else theirs


def _origin(session: Session) -> str:
    return str(session.memory.get("case", session.id))


def _contents(deleted: list[Session]) -> str:
    cases = sum(each.kind == CASE for each in deleted)
    questions = len(deleted) - cases
    case = "the case with its terms and variants" if cases == 1 else f"{cases} cases"
    research = "the question, its evidence, any uploads and its watch"
    research = research if questions == 1 else f"{questions} questions, their evidence, uploads and watches"
    return "; ".join([case] * bool(cases) + [research] * bool(questions))


def _remainder(left: list[Session], meant: list[Session]) -> str:
    if others := [each for each in left if each in meant]:
        name = others[0].asker.name
        return f" What {name} asked here is still stored, until {name} or an admin says the same."
    return " An earlier session here is still stored. Say it again to delete that." if left else ""
