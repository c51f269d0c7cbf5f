"""Takes stored messages in order and hands each to the conversation."""

import asyncio
import logging
from functools import partial

from deepboner.bot.conversation.routing import respond
from deepboner.bot.messages import Reply
from deepboner.bot.operating.logs import about_session
from deepboner.bot.platform import Refused
from deepboner.bot.running.committing import commit
from deepboner.bot.running.desk import session_of
from deepboner.bot.running.lanes import work_in_lanes
from deepboner.bot.services import Services
from deepboner.bot.spending import OverLimit, refusal
from deepboner.bot.store.errors import Conflict, DatabaseUnavailable, persistently
from deepboner.bot.store.inbox import Received
from deepboner.bot.turn import Station, Turn
from deepboner.research.prose import paragraph

log = logging.getLogger(__name__)

_MOST_LANES = 500
_MOST_TRIES = 12
# A process that died may have died of something else, but an exception is the message's own.
_TRIES_FOR_AN_EXCEPTION = 4
_APOLOGY = "Sorry, I could not handle that message because of a fault on my side. Nothing was changed."


async def take_turns(services: Services, station: Station) -> None:
    await persistently(partial(services.inbox.doubt, station.name))
    await work_in_lanes(
        partial(services.inbox.lanes, station.name),
        partial(_take_first, services, station),
        services.bells.inbox,
        most=_MOST_LANES,
    )


async def _take_first(services: Services, station: Station, lane: str) -> bool:
    received = await services.inbox.first(station.name, lane)
    if received is None:
        return False
    turn = await _new_turn(services, station, received)
    with about_session(turn.session.id if turn.session else turn.new_session_id):
        if received.tries:
            await services.inbox.count_tries(received, received.tries + 1)
        recount = partial(services.inbox.count_tries, received)
        try:
            turn = await _decide(turn)
            await persistently(partial(commit, turn))
        except (Conflict, DatabaseUnavailable):
            await persistently(partial(recount, 1))
        except Exception:
            log.exception("Handling a message failed.")
            await persistently(partial(recount, received.tries + _TRIES_FOR_AN_EXCEPTION))
            await asyncio.sleep(0.1 + 0.03 * received.tries)
        else:
            log.info("Started a session." if turn.outcome.started else "Handled a message.")
    return True


async def _new_turn(services: Services, station: Station, received: Received) -> Turn:
    message = received.message
    if received.deferred and received.session_id:
        session = await services.sessions.get(received.session_id)
    else:
        session = await session_of(services, message)
    if session and message.place.shared_outside:
        # A channel can be shared with outsiders after a session began in it.
        session.place = session.place.model_copy(update={"shared_outside": True})
    return Turn(services, station, received, session)


async def _decide(turn: Turn) -> Turn:
    if reason := refusal(turn.services.settings, turn.message):
        turn.session = None
        turn.whisper(_plain(reason))
    elif turn.received.tries >= _MOST_TRIES:
        turn.say(_plain(_APOLOGY))
        turn.outcome.scrub = True
    elif turn.message.session and turn.session is None:
        turn.whisper(_plain("I no longer have that session. Ask the question again to start a new one."))
    else:
        try:
            await respond(turn)
        except (OverLimit, Refused) as error:
            # The reason is not logged, as it may name a patient's file.
            log.info("Turned a message down: %s.", type(error).__name__)
            turn = await _new_turn(turn.services, turn.station, turn.received)
            (turn.say if isinstance(error, OverLimit) else turn.whisper)(_plain(str(error)))
            turn.outcome.scrub = True
    return turn


def _plain(text: str) -> Reply:
    return Reply(blocks=[paragraph(text)])
