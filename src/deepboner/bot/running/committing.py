"""Ends a turn: the message leaves the inbox, and all that it caused is stored, in one transaction."""

from sqlalchemy.ext.asyncio import AsyncConnection

from deepboner.bot.messages import Reply
from deepboner.bot.store.deleting import delete_rows, erase_traces
from deepboner.bot.store.outbox import Delivery
from deepboner.bot.store.queue import place_in_queue
from deepboner.bot.store.sessions import packed
from deepboner.bot.turn import Turn
from deepboner.research.prose import note


async def commit(turn: Turn) -> None:
    services, outcome, session = turn.services, turn.outcome, turn.session
    checkpoint = await packed(outcome.state)
    deliveries = list(outcome.deliveries)
    session_id, workflows = None, []
    async with services.database.write() as connection:
        if outcome.deferred:
            await services.inbox.defer(connection, turn.received, turn.current)
        else:
            await services.inbox.remove(connection, turn.received)
        if outcome.forgotten:
            workflows = await delete_rows(connection, outcome.forgotten)
        elif session:
            session_id = session.id
            deliveries += await _save(turn, connection, checkpoint)
        for write in outcome.writes:
            await write(connection)
        await services.outbox.add(connection, turn.station.name, session_id, deliveries)
    services.bells.outbox.ring()
    services.bells.queue.ring()
    if outcome.forgotten or outcome.scrub:
        await erase_traces(services.database, workflows)


async def _save(turn: Turn, connection: AsyncConnection, checkpoint: bytes | None) -> list[Delivery]:
    sessions, session, status = turn.services.sessions, turn.current, turn.outcome.status
    if turn.outcome.started:
        await sessions.create(connection, session, turn.received.number)
    # A session reopened from another terminal or page is this process's from now on.
    adopted = session.station != turn.station.name
    session.station, session.durable = turn.station.name, turn.station.durable
    if status != "idle" and (session.status == "halted" or (adopted and session.busy)):
        status = "queued"
    if status or checkpoint is not None or adopted:
        await sessions.change(connection, session, checkpoint=checkpoint, status=status)
    if turn.message.kind != "button" and not turn.received.deferred:
        session.last_message_id = turn.message.id
    await sessions.remember(connection, session)
    if status != "queued":
        return []
    place = await place_in_queue(connection, session, turn.services.settings.deepboner_slots)
    waiting = note(f"Other research is running, so this is number {place} in the queue. It starts by itself.")
    return [Delivery(place=session.place, reply=Reply(blocks=[waiting]))] if place else []
