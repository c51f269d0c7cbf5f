from datetime import UTC, datetime, timedelta


class MovableClock:
    """Real time, plus however far a test has moved it."""

    def __init__(self):
        self._ahead = timedelta()

    def __call__(self):
        return datetime.now(UTC) + self._ahead

    def move(self, **duration):
        self._ahead += timedelta(**duration)
