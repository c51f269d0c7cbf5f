"""Why a source gave no answer."""


class SourceError(Exception):
    """Its message goes into the search log, so it never repeats an address, a key or a response."""

    def __init__(self, reason: str, *, status: int | None = None) -> None:
        super().__init__(reason)
        self.status = status


class OutageError(SourceError):
    """A failure that may be over in a moment."""

    def __init__(self, reason: str, *, retries: int = 2, wait: float | None = None) -> None:
        super().__init__(reason)
        self.retries = retries
        self.wait = wait


# What reading a document raises when it does not have the documented shape.
MALFORMED = (AttributeError, LookupError, TypeError, ValueError)
