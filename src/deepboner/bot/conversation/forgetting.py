"""Deleting a session at its asker's or an admin's word."""

from deepboner.bot.conversation.intents import Intent
from deepboner.bot.conversation.replies import button, plain
from deepboner.bot.store.tables import sessions
from deepboner.bot.turn import Turn
from deepboner.research.prose import code


async def forget(turn: Turn, intent: Intent) -> None:
    session, sender = turn.current, turn.message.sender
    if sender.id != session.asker.id and not await turn.platform.is_admin(session.place, sender):
        turn.say(plain(f"Only {session.asker.name}, who asked, or an admin can have this session deleted."))
    elif not intent.plain:
        # "Forget it" more often means "never mind", and this cannot be undone.
        confirm = button(turn, "Delete this session", "forget")
        turn.say(
            plain(
                "To delete this session and its uploads for good, say ",
                code("forget"),
                ".",
                buttons=[confirm],
            )
        )
    else:
        turn.forget()
        done = "Deleted: the question, its evidence, any uploads and its watch. What was posted here stays."
        turn.say(plain(done, await _others(turn)))


async def _others(turn: Turn) -> str:
    place = turn.current.place
    others = await turn.services.sessions.find(
        sessions.c.platform == place.platform,
        sessions.c.channel == place.channel,
        sessions.c.thread == place.thread,
        sessions.c.id != turn.current.id,
        limit=1,
    )
    return (
        " Another question that was asked here is still stored. Say it again to delete that."
        if others
        else ""
    )
