"""A case's first message takes two turns: one opens the thread, and the next reads the patient.

Reading can take minutes. With the session already stored, what people write meanwhile waits its turn.
"""

import sqlalchemy as sa
from sqlalchemy.ext.asyncio import AsyncConnection

from deepboner.bot.conversation.cases.opening import KIND
from deepboner.bot.store.outbox import lane_of
from deepboner.bot.store.tables import inbox
from deepboner.bot.turn import Turn


def hand_over(turn: Turn, description: str) -> None:
    """Put the message back under its own number, and so ahead of any other in the new thread."""
    session, received = turn.current, turn.received
    in_thread = {"kind": "message", "place": session.place, "text": description, "mentions_bot": True}
    insert = sa.insert(inbox).values(
        number=received.number,
        key=received.key,
        station=turn.station.name,
        lane=lane_of(session.place, received.key),
        session_id=session.id,
        sender_id=turn.message.sender.id,
        deferred=True,
        tries=0,
        received=turn.services.clock().timestamp(),
        message=turn.message.model_copy(update=in_thread).model_dump_json(),
    )

    async def write(connection: AsyncConnection) -> None:
        await connection.execute(insert)

    turn.also(write)


def is_handed_over(turn: Turn) -> bool:
    """A case is never busy, so nothing else in it is ever deferred."""
    return turn.received.deferred and turn.session is not None and turn.session.kind == KIND
