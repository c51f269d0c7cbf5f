"""The calendar's time, passed in so that it can be moved. Waits and heartbeats use real time."""

from collections.abc import Callable
from datetime import UTC, datetime

Clock = Callable[[], datetime]


def system_clock() -> datetime:
    return datetime.now(UTC)
