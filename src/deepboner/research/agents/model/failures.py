"""Why a call to the model gave nothing usable, in words that are safe to post."""

from typing import Literal

from pydantic_ai import exceptions as errors

Cause = Literal[
    "budget",
    "key",
    "rate_limit",
    "quota",
    "timeout",
    "unreachable",
    "refused",
    "overflow",
    "malformed",
    "rejected",
]

_WHAT_HAPPENED: dict[Cause, str] = {
    "budget": "The token budget left no room for the model",
    "key": "The model's provider refused the key",
    "rate_limit": "The model's provider limited the rate of requests",
    "quota": "The account at the model's provider is out of credit",
    "timeout": "The model did not answer in time",
    "unreachable": "The model could not be reached",
    "refused": "The model refused to answer",
    "overflow": "A request did not fit the model's context window",
    "malformed": "The model's answers were malformed",
    "rejected": "The model's provider rejected a request",
}

# The first that matches wins, so a subclass stands before its parent.
_CAUSES: list[tuple[type[Exception] | tuple[type[Exception], ...], Cause]] = [
    (errors.ModelQuotaExceededError, "quota"),
    (errors.ModelAuthenticationError, "key"),
    (errors.ModelRateLimitError, "rate_limit"),
    ((errors.ModelTimeoutError, errors.ModelRequestTimeout), "timeout"),
    (errors.ContentFilterError, "refused"),
    (errors.ModelContextWindowExceededError, "overflow"),
    ((errors.UnexpectedModelBehavior, errors.UsageLimitExceeded), "malformed"),
    ((errors.ModelRequestRejectedError, errors.UserError), "rejected"),
]
# How llama.cpp words an overflow and Google a wrong key, both under status 400.
_BAD_REQUESTS: dict[str, Cause] = {"context size": "overflow", "api key not valid": "key"}
_STATUSES: dict[int, Cause] = {401: "key", 403: "key", 408: "timeout", 413: "overflow", 429: "rate_limit"}


class ModelFailure(Exception):
    """Holds nothing that the provider said, since its errors can quote the key or the prompt."""

    def __init__(self, cause: Cause) -> None:
        super().__init__(_WHAT_HAPPENED[cause])
        self.cause: Cause = cause

    @property
    def notice(self) -> str:
        return f"{self}, so part of this work was done without it."


def has_stalled(notices: list[str]) -> bool:
    return any(ModelFailure(cause).notice in notices for cause in ("timeout", "unreachable", "rate_limit"))


def cause_of(error: Exception) -> Cause:
    if isinstance(error, errors.ModelHTTPError) and error.status_code == 400:
        for words, cause in _BAD_REQUESTS.items():
            if words in str(error.body).lower():
                return cause
    for kind, cause in _CAUSES:
        if isinstance(error, kind):
            return cause
    if isinstance(error, errors.ModelHTTPError) and error.status_code < 500:
        return _STATUSES.get(error.status_code, "rejected")
    return "unreachable"


def was_free(error: BaseException) -> bool:
    """Whether the request surely used no tokens: it was never sent, or was turned away with a status."""
    if isinstance(error, errors.ModelTimeoutError | errors.UnexpectedModelBehavior):
        return False
    if isinstance(error, errors.ModelConnectionError):
        return error.phase in ("pool", "connect")
    return isinstance(error, errors.ModelHTTPError | errors.UserError)
