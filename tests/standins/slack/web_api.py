"""The methods of Slack's Web API that DeepBoner calls. Each checks its token, scope and channel."""

import json
import time

from aiohttp import web

from deepboner.adapters.slack.manifest import scopes
from tests.standins.chat import BOT, CHANNELS, PEOPLE, ChatStandIn, Shown, Thread
from tests.standins.slack.screen import Screen

BOT_TOKEN, APP_TOKEN = "xoxb-stand-in", "xapp-stand-in"
TEAM, OTHER_TEAM, BOT_USER = "T0LAB", "T0OTHER", "U0BOT"
SIGN_IN_PAGE = "<!DOCTYPE html><html><head><title>Sign in | Slack</title></head></html>"
_PAGE = 50
_POSTS = ("chat.postMessage", "files.completeUploadExternal")
_SCOPES = {
    "chat.postMessage": "chat:write",
    "chat.postEphemeral": "chat:write",
    "conversations.history": "channels:history",
    "conversations.info": "channels:read",
    "conversations.join": "channels:join",
    "conversations.members": "channels:read",
    "conversations.open": "im:write",
    "conversations.replies": "channels:history",
    "files.completeUploadExternal": "files:write",
    "files.getUploadURLExternal": "files:write",
    "files.info": "files:read",
    "users.conversations": "channels:read",
    "users.info": "users:read",
    "users.list": "users:read",
}


class SlackError(Exception):
    pass


def user_id(name):
    return BOT_USER if name == BOT else f"U{name.upper()}"


def channel_id(name):
    return f"D{name[1:].upper()}" if name.startswith("@") else f"C{name.upper()}"


def channel_name(identifier):
    return ("" if identifier.startswith("C") else "@") + identifier[1:].lower()


def team_of(name):
    return OTHER_TEAM if name == "stranger" else TEAM


class WebApi(ChatStandIn):
    def __init__(self):
        super().__init__()
        self.scopes = scopes()
        self.joined = {"general", "team", "shared"}
        self.shared = {"shared"}
        self.homes = {}
        """Each person's App Home page."""
        self.lapsed_addresses = 0
        """How many of the next socket addresses will not work."""
        self._tickets = set()
        self._files = {}
        self._responses = {}
        self._clock = 0

    def _routes(self):
        return [
            web.route("*", "/api/{method}", self._call),
            web.post("/upload/{file}", self._receive_upload),
            web.get("/files/{file}", self._serve_file),
            web.post("/respond/{id}", self._respond),
        ]

    def _timestamp(self):
        self._clock = max(self._clock + 1, time.time_ns() // 1000)
        return f"{self._clock // 10**6}.{self._clock % 10**6:06}"

    async def _call(self, request):
        method = request.match_info["method"]
        body = await request.json() if request.content_type == "application/json" else await request.post()
        arguments = {**request.query, **body}
        self.requests.append((method, arguments))
        token = request.headers.get("Authorization", "").removeprefix("Bearer ")
        if token != (APP_TOKEN if method == "apps.connections.open" else BOT_TOKEN):
            return _error("not_allowed_token_type" if token in (APP_TOKEN, BOT_TOKEN) else "invalid_auth")
        if self._revoked:
            return _error("token_revoked")
        if method in _SCOPES and _SCOPES[method] not in self.scopes:
            return _error("missing_scope", needed=_SCOPES[method])

        async def act():
            try:
                answer = getattr(self, "_" + method.replace(".", "_").lower())(arguments) or {}
            except SlackError as error:
                return _error(str(error))
            return web.json_response(
                {"ok": True, **answer}, headers={"x-oauth-scopes": ",".join(self.scopes)}
            )

        return await (self._with_fault(request, act) if method in _POSTS else act())

    def _fault_response(self, fault):
        if fault == "rate_limit":
            return web.json_response(
                {"ok": False, "error": "ratelimited"}, status=429, headers={"Retry-After": "1"}
            )
        if fault == "too_long":
            return _error("msg_blocks_too_long")
        return (
            _error("internal_error")
            if fault == "error_after"
            else web.Response(status=503, text="Unavailable")
        )

    def _thread(self, channel, ts, *, writing=True):
        thread = Thread(channel_name(channel), ts)
        if not thread.channel.startswith("@") and thread.channel not in self.joined:
            raise SlackError("channel_not_found" if thread.channel == "private" else "not_in_channel")
        if thread in self._deleted or (ts and thread not in self._threads):
            raise SlackError("thread_not_found")
        if writing and thread in self._locked:
            raise SlackError("restricted_action_thread_locked")
        return thread

    def _render(self, body, where):
        screen = Screen(body)
        if screen.faults or not (screen.text or screen.buttons):
            self.violations += screen.faults or ["empty message"]
            raise SlackError("invalid_blocks")
        if screen.too_long:
            raise SlackError("msg_blocks_too_long")
        self.pings += screen.pings
        raw = self._own_message(where) | {k: body[k] for k in ("text", "blocks", "metadata") if k in body}
        return Shown(raw["ts"], where, BOT, screen.text, screen.links, {}, screen.buttons, screen.card, raw)

    def _own_message(self, where):
        raw = {"type": "message", "user": BOT_USER, "bot_id": "B0BOT", "ts": self._timestamp()}
        return raw | ({"thread_ts": where.id} if where.id else {})

    def _auth_test(self, _):
        return {
            "url": "https://lab.slack.example/",
            "team": "Lab",
            "user": "deepboner",
            "team_id": TEAM,
            "user_id": BOT_USER,
            "bot_id": "B0BOT",
        }

    def _apps_connections_open(self, _):
        ticket = self._timestamp()
        if self.lapsed_addresses:
            self.lapsed_addresses -= 1
        else:
            self._tickets.add(ticket)
        return {"url": f"{self.url.replace('http', 'ws')}/socket?ticket={ticket}"}

    def _chat_postmessage(self, body):
        message = self._show(self._render(body, self._thread(body["channel"], body.get("thread_ts"))))
        if body.get("unfurl_links") is not False or body.get("unfurl_media") is not False:
            self.unfurls += message.links
        self._echo(message)
        return {"ts": message.id, "channel": channel_id(message.where.channel)}

    def _chat_postephemeral(self, body):
        where = self._thread(body["channel"], body.get("thread_ts"))
        self._whisper(body["user"][1:].lower(), self._render(body, where))

    async def _respond(self, request):
        sent, uses = self._responses[request.match_info["id"]]
        uses.append(body := await request.json())
        if len(uses) > 5 or time.monotonic() - sent.at > 1800:
            return web.Response(status=404, text="expired_url")
        try:
            message = self._render(body, sent.where)
        except SlackError as error:
            return web.Response(status=400, text=str(error))
        if body.get("response_type") == "in_channel":
            self._show(message)
        else:
            self._whisper(sent.by, message)
        return web.Response(text="ok")

    def _blocks_validate(self, body):
        self._render({"blocks": json.loads(body["blocks"])}, Thread("nowhere"))

    def _views_publish(self, body):
        self.homes[body["user_id"][1:].lower()] = self._render(body["view"], Thread("home"))
        self._changed()

    def _conversations_open(self, body):
        return {"channel": {"id": "D" + body["users"][1:]}}

    def _conversations_join(self, body):
        if (name := channel_name(body["channel"])) == "private":
            raise SlackError("channel_not_found")
        self.joined.add(name)

    def _conversations_info(self, body):
        if (name := channel_name(body["channel"])) == "private":
            raise SlackError("channel_not_found")
        return {"channel": self._channel(name)}

    def _conversations_members(self, body):
        people = ("alice", "bob") if channel_name(body["channel"]) == "team" else PEOPLE
        return _page("members", [user_id(name) for name in people], body)

    def _conversations_replies(self, body):
        return self._history(self._threads[self._thread(body["channel"], body["ts"], writing=False)], body)

    def _conversations_history(self, body):
        messages = self._threads.get(self._thread(body["channel"], None, writing=False), [])
        return self._history(
            [m for m in reversed(messages) if float(m.id) > float(body.get("oldest", 0))], body
        )

    def _history(self, messages, body):
        hidden = () if body.get("include_all_metadata") in ("1", "true") else ("metadata",)
        return _page(
            "messages", [{k: v for k, v in m.raw.items() if k not in hidden} for m in messages], body
        )

    def _users_conversations(self, body):
        return _page("channels", [self._channel(name) for name in CHANNELS if name in self.joined], body)

    def _users_list(self, body):
        return _page("members", [_member(name) for name in PEOPLE], body)

    def _users_info(self, body):
        return {"user": _member(body["user"][1:].lower())}

    def _channel(self, name):
        return {"id": channel_id(name), "is_private": name == "team", "is_ext_shared": name in self.shared}

    def _store_file(self, name, content, size):
        identifier = f"F{len(self._files):06}"
        address = f"{self.url}/files/{identifier}"
        details = {"id": identifier, "name": name, "size": size, "url_private_download": address}
        self._files[identifier] = [details, content]
        return details

    def _files_getuploadurlexternal(self, body):
        if self.refuse_uploads:
            raise SlackError("file_uploads_disabled")
        if not int(body["length"]):
            raise SlackError("invalid_arguments")
        identifier = self._store_file(body["filename"], None, int(body["length"]))["id"]
        return {"file_id": identifier, "upload_url": f"{self.url}/upload/{identifier}"}

    async def _receive_upload(self, request):
        self._files[request.match_info["file"]][1] = await request.read()
        return web.Response(text="OK")

    def _files_completeuploadexternal(self, body):
        where = self._thread(body["channel_id"], body.get("thread_ts"))
        stored = [self._files[file["id"]] for file in json.loads(body["files"])]
        raw = self._own_message(where) | {"text": "", "files": [details for details, _ in stored]}
        files = {details["name"]: content for details, content in stored}
        self._show(Shown(raw["ts"], where, BOT, "", files=files, raw=raw))
        return {"files": raw["files"]}

    def _files_info(self, body):
        return {"file": self._files[body["file"]][0]}

    async def _serve_file(self, request):
        if request.headers.get("Authorization") != f"Bearer {BOT_TOKEN}" or "files:read" not in self.scopes:
            return web.Response(text=SIGN_IN_PAGE, content_type="text/html")
        if file := self._files.get(request.match_info["file"]):
            return web.Response(body=file[1])
        return web.Response(status=404)


def _member(name):
    return {"id": user_id(name), "name": name, "team_id": team_of(name), "is_admin": name == "admin"}


def _error(code, **details):
    return web.json_response({"ok": False, "error": code, **details})


def _page(field, items, body):
    start = int(body.get("cursor") or 0)
    end = start + min(int(body.get("limit", _PAGE)), _PAGE)
    return {
        field: items[start:end],
        "response_metadata": {"next_cursor": str(end) if end < len(items) else ""},
    }
