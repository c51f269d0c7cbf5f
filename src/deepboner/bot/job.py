"""Work that is done on a schedule, by one process of an installation."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass

from deepboner.bot.services import Services


@dataclass(frozen=True)
class Job:
    """Runs missed during downtime are skipped, and one cut short may be repeated or left to the next.

    So run it often, and let it find what is due from the database and `services.clock`.
    """

    name: str
    cron: str
    run: Callable[[Services], Awaitable[object]]
