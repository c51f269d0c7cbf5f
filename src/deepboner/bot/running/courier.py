"""Delivers the outbox: in order within a thread, and each reply once."""

import logging
from functools import partial

from deepboner.bot.messages import File, Reply
from deepboner.bot.operating.logs import about_session
from deepboner.bot.platform import Platform, Refused
from deepboner.bot.running.lanes import work_in_lanes
from deepboner.bot.running.patience import patiently
from deepboner.bot.services import Services
from deepboner.bot.store.errors import persistently
from deepboner.bot.store.outbox import Delivery, Pending
from deepboner.bot.turn import Station
from deepboner.research.prose import note, paragraph

log = logging.getLogger(__name__)

_MOST_LANES = 200
_TRIES_AFTER_A_FAULT = 3
_MOST_FALLBACK_CHARACTERS = 9_000


async def deliver(services: Services, station: Station) -> None:
    # An earlier process may have posted any reply that waits now, and died before it could say so.
    maybe_sent = await persistently(partial(services.outbox.numbers, station.name))
    await work_in_lanes(
        partial(services.outbox.lanes, station.name),
        partial(_deliver_first, services, station, maybe_sent),
        services.bells.outbox,
        most=_MOST_LANES,
    )


async def _deliver_first(services: Services, station: Station, maybe_sent: set[int], lane: str) -> bool:
    pending = await services.outbox.first(station.name, lane)
    if pending is None:
        return False
    again = pending.number in maybe_sent
    maybe_sent.add(pending.number)
    with about_session(pending.session_id):
        try:
            await _send(services, station.platform, pending, again=again)
        except Refused as refusal:
            instead = _instead(pending.delivery, str(refusal))
            log.warning("A reply was refused, and is %s: %s", "replaced" if instead else "dropped", refusal)
            if instead:
                await services.outbox.replace(pending, instead)
                return True
        await persistently(partial(services.outbox.remove, pending))
    maybe_sent.discard(pending.number)
    return True


async def _send(services: Services, platform: Platform, pending: Pending, *, again: bool) -> None:
    delivery = pending.delivery

    async def send(again: bool) -> None:
        if again and not await persistently(partial(services.outbox.holds, pending)):
            return  # Its session was deleted during the delay.
        if delivery.whisper and delivery.answers:
            await platform.whisper(delivery.answers, delivery.reply)
        else:
            await platform.post(delivery.place, delivery.reply, key=pending.key, again=again)

    for faults in range(_TRIES_AFTER_A_FAULT):
        try:
            return await patiently(send, again=again or faults > 0)
        except Refused:
            raise
        except Exception:
            # A reply that an adapter cannot render must not hold up the rest of its thread.
            log.exception("Delivering a reply failed.")
    raise Refused("It failed because of a fault on my side.")


def _instead(delivery: Delivery, reason: str) -> Delivery | None:
    if delivery.reply.files:
        return Delivery(place=delivery.place, reply=_as_text(delivery.reply.files, reason))
    if delivery.answers and not delivery.whisper:
        return delivery.model_copy(update={"whisper": True})
    return None


def _as_text(files: list[File], reason: str) -> Reply:
    names = ", ".join(file.name for file in files)
    blocks = [paragraph(f"I could not attach {names}. {reason}")]
    readable = next((file for file in files if file.media_type.startswith("text/")), None)
    if readable is None:
        return Reply(blocks=blocks)
    text = readable.content.decode(errors="replace")
    shown = (
        text
        if len(text) <= _MOST_FALLBACK_CHARACTERS
        else text[:_MOST_FALLBACK_CHARACTERS].rpartition("\n")[0]
    )
    blocks += [paragraph(part.strip()) for part in shown.split("\n\n") if part.strip()]
    if shown != text:
        blocks.append(
            note(f"That is the beginning of {readable.name}. All of it stays stored with this session.")
        )
    return Reply(blocks=blocks)
