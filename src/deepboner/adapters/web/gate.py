"""What every request passes first: where it comes from, what it asks for, and the password."""

import re
from importlib.resources import files
from string import Template
from urllib.parse import parse_qs

from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.responses import HTMLResponse, PlainTextResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from deepboner.adapters.web.uploads import LARGEST_UPLOAD, MOST_MEGABYTES
from deepboner.adapters.web.visitors import Password, remember, token_of, visitor

_UPLOAD = "/gradio_api/upload"
# Gradio has many more routes, among them one that serves any visitor's upload to any other.
_ROUTES = re.compile(
    r"(?:GET|HEAD) /(?:|config|theme\.css|favicon\.ico|manifest\.json|gradio_api/upload_progress"
    rf"|(?:assets|static|svelte|threads)/.+)|POST (?:/|/threads/.+|{_UPLOAD})"
)
_LOOPBACK = re.compile(r"(?:localhost|127(?:\.\d{1,3}){3}|\[::1\])(?::\d+)?", re.IGNORECASE)
_LARGEST_BODY = 1_000_000
# Gradio starts from inline scripts and compiles its templates in the browser.
_POLICY = (
    "default-src 'self'; script-src 'self' 'unsafe-inline' 'unsafe-eval'; style-src 'self' 'unsafe-inline'; "
    "img-src 'self' data: blob:; font-src 'self' data:; "
    "object-src 'none'; base-uri 'self'; form-action 'self'"
)
_HEADERS = {
    "content-security-policy": f"{_POLICY}; frame-ancestors 'none'",
    "cross-origin-resource-policy": "same-origin",
    "referrer-policy": "same-origin",
    "x-content-type-options": "nosniff",
}
_FORM = (
    '<form method="post" action="/"><label for="password">Password</label>'
    '<input id="password" name="password" type="password" autocomplete="current-password" required autofocus>'
    '<p role="alert">{fault}</p><button>Sign in</button></form>'
)
_OWN_TAB = '<a href="/" target="_blank" rel="noopener">Open in a tab of its own</a>'


class Gate:
    def __init__(self, app: ASGIApp, password: Password | None) -> None:
        self._app = app
        self._password = password
        self._door = Template(files(__package__).joinpath("door.html").read_text(encoding="utf-8"))

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request = Request(scope, receive)
        answer = self._refusal(request) or await self._at_the_door(request)
        cookies = Response()
        if answer is None:
            token = remember(request, cookies) if scope["path"] == "/" else token_of(request)
            scope["visitor"] = visitor(token) if token else None

        async def with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in _HEADERS.items():
                    headers.setdefault(name, value)
                if not scope["path"].startswith(("/assets/", "/static/")):
                    headers["cache-control"] = "no-store"
                for cookie in cookies.headers.getlist("set-cookie"):
                    headers.append("set-cookie", cookie)
            await send(message)

        await (answer or self._app)(scope, receive, with_headers)

    def _refusal(self, request: Request) -> Response | None:
        path, headers = request.scope["path"], request.headers
        if not self._password and not _is_local(request):
            return PlainTextResponse(
                "To serve this page under another name or through a proxy, set DEEPBONER_WEB_PASSWORD.", 403
            )
        if request.method == "GET" and path == "/" and headers.get("sec-fetch-dest") == "iframe":
            # Hugging Face shows a Space in a frame. This page holds only a link, so it may stand in one.
            own = {"content-security-policy": _POLICY, "cross-origin-resource-policy": "cross-origin"}
            return HTMLResponse(self._door.substitute(content=_OWN_TAB), headers=own)
        if _is_foreign(request):
            return PlainTextResponse("Only DeepBoner's own page may ask this.", 403)
        if not _ROUTES.fullmatch(f"{request.method} {path}"):
            return PlainTextResponse("There is no such page.", 404)
        return _too_large(request) if request.method == "POST" else None

    async def _at_the_door(self, request: Request) -> Response | None:
        if self._password is None:
            return None
        if request.scope["path"] != "/":
            admitted = self._password.admitted(request)
            return None if admitted else PlainTextResponse("Reload the page to sign in.", 401)
        if request.method != "POST":
            return None if self._password.admitted(request) else self._form("", 200)
        fields = parse_qs((await request.body()).decode(errors="replace"))
        if self._password.resting:
            return self._form("Too many wrong tries. Wait a minute.", 429)
        if not self._password.accepts(fields.get("password", [""])[0]):
            return self._form("That is not the password.", 403)
        response = RedirectResponse("/", 303)
        self._password.admit(request, response)
        return response

    def _form(self, fault: str, status: int) -> Response:
        return HTMLResponse(self._door.substitute(content=_FORM.format(fault=fault)), status)


def _is_local(request: Request) -> bool:
    """A site whose name has been pointed at this machine still sends that name, and a tunnel says so."""
    proxied = any(name in request.headers for name in ("forwarded", "x-forwarded-for", "x-forwarded-host"))
    return not proxied and bool(_LOOPBACK.fullmatch(request.headers.get("host", "")))


def _is_foreign(request: Request) -> bool:
    """Whether another site's page made the request. It may only link to ours."""
    headers = request.headers
    if request.method == "GET" and request.scope["path"] == "/" and "origin" not in headers:
        return False
    if site := headers.get("sec-fetch-site"):
        return site not in ("same-origin", "none")
    # Over plain HTTP, browsers send only this.
    origin = headers.get("origin")
    return origin is not None and origin.partition("://")[2] != headers.get("host")


def _too_large(request: Request) -> Response | None:
    length = request.headers.get("content-length", "")
    if not length.isdecimal() or "transfer-encoding" in request.headers:
        return PlainTextResponse("The request does not state its length.", 411)
    if request.scope["path"] != _UPLOAD:
        return PlainTextResponse("That is too long to read.", 413) if int(length) > _LARGEST_BODY else None
    if int(length) > LARGEST_UPLOAD + _LARGEST_BODY:
        return PlainTextResponse(f"Attach at most {MOST_MEGABYTES} MB at a time.", 413)
    return None
