import asyncio

import sqlalchemy as sa

from deepboner.bot.messages import Incoming, Person, Place
from deepboner.bot.store.inbox import Inbox
from deepboner.bot.store.tables import inbox as inbox_table


def _message(number):
    place = Place(platform="slack", space="lab", channel="general", thread="1")
    return Incoming(id=str(number), kind="message", place=place, sender=Person(id="a", name="A"), text="")


async def test_a_burst_is_stored_once_in_order_and_its_senders_wait_for_no_queue(database, clock):
    inbox = Inbox(database, clock)
    await inbox.add("slack", _message(0), None)
    adds = [asyncio.create_task(inbox.add("slack", _message(n // 2), None)) for n in range(200)]
    await asyncio.sleep(0)
    adds.pop(0).cancel()
    await adds[0]
    await asyncio.sleep(0)
    assert all(add.done() and not add.exception() for add in adds)
    rows = await database.rows(sa.select(inbox_table.c.message).order_by(inbox_table.c.number))
    assert [Incoming.model_validate_json(row.message).id for row in rows] == [str(n) for n in range(100)]
