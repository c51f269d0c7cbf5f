"""Who a visitor is, and whether they have given the password. Both are kept in their browser's cookies."""

import hashlib
import hmac
import re
import secrets
import time
from collections import deque

from starlette.requests import Request
from starlette.responses import Response

from deepboner.bot.messages import Person

SHORTEST_PASSWORD = 12

_TOKEN_COOKIE = "deepboner_visitor"
_PASS_COOKIE = "deepboner_pass"
_TOKEN = re.compile(r"[0-9a-f]{48}")
_DAY = 24 * 3600
_WRONG_TRIES_A_MINUTE = 10


def token_of(request: Request) -> str | None:
    token = request.cookies.get(_TOKEN_COOKIE, "")
    return token if _TOKEN.fullmatch(token) else None


def visitor(token: str) -> Person:
    """The database holds only a hash, so reading it does not let anyone pose as a visitor."""
    return Person(id=hashlib.sha256(token.encode()).hexdigest()[:32], name="Web visitor")


def remember(request: Request, response: Response) -> str:
    """Give the browser its token, or keep the one that it has for another year."""
    token = token_of(request) or secrets.token_hex(24)
    _set_cookie(request, response, _TOKEN_COOKIE, token, days=365)
    return token


class Password:
    """Changing it signs everyone out, and leaves them their threads."""

    def __init__(self, password: str) -> None:
        self._digest = hashlib.sha256(password.encode()).digest()
        # A slow hash, so that a stolen cookie is of little use in guessing the password.
        self._key = hashlib.pbkdf2_hmac("sha256", self._digest, b"deepboner web", 200_000)
        self._wrong: deque[float] = deque(maxlen=_WRONG_TRIES_A_MINUTE)

    @property
    def resting(self) -> bool:
        """Wrong tries count together: behind a proxy, every visitor has the same address."""
        return len(self._wrong) == self._wrong.maxlen and time.monotonic() - self._wrong[0] < 60

    def accepts(self, attempt: str) -> bool:
        if not (right := hmac.compare_digest(hashlib.sha256(attempt.encode()).digest(), self._digest)):
            self._wrong.append(time.monotonic())
        return right

    def admit(self, request: Request, response: Response) -> None:
        _set_cookie(request, response, _PASS_COOKIE, self._pass(remember(request, response)), days=30)

    def admitted(self, request: Request) -> bool:
        token, shown = token_of(request), request.cookies.get(_PASS_COOKIE, "")
        return token is not None and hmac.compare_digest(shown.encode(), self._pass(token).encode())

    def _pass(self, token: str) -> str:
        return hmac.new(self._key, token.encode(), "sha256").hexdigest()


def _set_cookie(request: Request, response: Response, name: str, value: str, *, days: int) -> None:
    secure = request.headers.get("x-forwarded-proto", request.url.scheme).startswith("https")
    response.set_cookie(name, value, max_age=days * _DAY, httponly=True, samesite="lax", secure=secure)
