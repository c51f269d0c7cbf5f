"""The part of Discord's REST API that DeepBoner calls."""

import json
import time

from aiohttp import web

from deepboner.adapters.discord.invite import PERMISSIONS
from tests.standins.chat import BOT, ChatStandIn, Shown, Thread, units
from tests.standins.discord.screen import Screen
from tests.standins.discord.servers import BOT_USER, ELSEWHERE, LAB, TOKEN, Servers

_EPOCH_MS = 1_420_070_400_000
_FILE_LIMIT = 10 * 2**20


class DiscordError(Exception):
    """Its arguments are the HTTP status and Discord's code."""


class Rest(ChatStandIn):
    def __init__(self):
        super().__init__()
        self.servers = Servers()
        self.message_content = True
        """The intent's switch in the developer portal."""
        self.application = {}
        """Changes to the application's description, such as a `team`."""
        self.closed_dms = set()
        self.commands = []
        self.titles = {}
        self.nonce_seconds = 180.0
        self.token_seconds = 900.0
        self._nonces, self._interactions, self._attachments, self._thread_ids = {}, {}, {}, {}
        self._last_id = 0

    def _routes(self):
        calls = {
            "GET /users/@me": lambda *_: self.servers.user(BOT),
            "GET /users/@me/guilds": lambda *_: [self.servers.guild(LAB), self.servers.guild(ELSEWHERE)],
            "POST /users/@me/channels": self._open_dm,
            "GET /oauth2/applications/@me": self._describe_application,
            "PUT /applications/{application_id}/commands": self._set_commands,
            "GET /guilds/{guild_id}": lambda path, _: self.servers.guild(path["guild_id"]),
            "GET /guilds/{guild_id}/members/{user_id}": self._find_member,
            "GET /channels/{channel_id}": lambda path, _: self._describe(self._where(path)),
            "GET /channels/{channel_id}/messages": self._history,
            "POST /channels/{channel_id}/messages": self._create_message,
            "POST /channels/{channel_id}/messages/{message_id}/threads": self._create_thread,
            "POST /interactions/{interaction_id}/{interaction_token}/callback": self._callback,
            "POST /webhooks/{webhook_id}/{webhook_token}": self._follow_up,
        }
        routes = [
            web.route(name.split()[0], "/api/v10" + name.split()[1], self._handler(name, call))
            for name, call in calls.items()
        ]
        return [*routes, web.get("/attachments/{id}", self._serve_attachment)]

    def _handler(self, name, call):
        async def handle(request):
            body = await _read(request)
            self.requests.append((name, body))
            is_authorised = request.headers.get("Authorization") == f"Bot {TOKEN}" and not self._revoked
            if "_token}" not in name and not is_authorised:
                return _json({"code": 0, "message": "401: Unauthorized"}, 401)

            async def act():
                try:
                    return _json(call(request.match_info, body))
                except DiscordError as error:
                    return _json({"code": error.args[1], "message": "Refused"}, error.args[0])

            return await (self._with_fault(request, act) if name.startswith("POST /channels") else act())

        return handle

    def _fault_response(self, fault):
        if fault == "rate_limit":
            return _json({"retry_after": 0.05, "global": False}, 429, {"Via": "1.1 google"})
        if fault == "too_long":
            return _json({"code": 50035, "message": "Invalid Form Body"}, 400)
        return web.Response(status=503, text="Unavailable")

    def _snowflake(self):
        self._last_id = max(self._last_id + 1, (time.time_ns() // 10**6 - _EPOCH_MS) << 22)
        return str(self._last_id)

    def _address(self, where):
        return where.id or self.servers.channel_id(where.channel)

    def _describe(self, where):
        return (
            self.servers.thread(where, self.titles[where])
            if where.id
            else self.servers.channel(where.channel)
        )

    def _where(self, path):
        identifier = path["channel_id"]
        where = self._thread_ids.get(identifier) or Thread(self.servers.names.get(identifier, ""))
        if not where.channel or where in self._deleted:
            raise DiscordError(404, 10003)
        if where.channel == "private":
            raise DiscordError(403, 50001)
        return where

    def _require(self, where, *permissions):
        granted = self.servers.permissions(where.channel)
        if self.servers.guild_of(where.channel) and not all(granted & PERMISSIONS[p] for p in permissions):
            raise DiscordError(403, 50013)

    def _raw(self, where, author, content, files):
        raw = {
            "id": self._snowflake(),
            "channel_id": self._address(where),
            "type": 0,
            "content": content,
            "author": self.servers.user(author),
            "mentions": [],
            "mention_roles": [],
            "attachments": [self._attach(name, content) for name, content in files.items()],
        }
        return raw | ({"guild_id": guild} if (guild := self.servers.guild_of(where.channel)) else {})

    def _attach(self, name, content):
        self._attachments[identifier := self._snowflake()] = content
        url = f"{self.url}/attachments/{identifier}"
        return {"id": identifier, "filename": name, "size": len(content), "url": url, "proxy_url": url}

    def _readable(self, raw):
        """Without the intent, a server's messages are blank unless they mention the bot."""
        involved = [raw["author"]["id"], *(user["id"] for user in raw["mentions"])]
        if self.message_content or "guild_id" not in raw or BOT_USER in involved:
            return raw
        return raw | {"content": "", "attachments": []}

    def _render(self, body, where):
        screen, files = Screen(body), body.get("files", {})
        if screen.faults or len(files) > 10 or not (screen.text.strip() or screen.buttons or files):
            self.violations += screen.faults or ["empty message or too many files"]
            raise DiscordError(400, 50035)
        if files and (self.refuse_uploads or max(map(len, files.values())) > _FILE_LIMIT):
            raise DiscordError(413, 40005)
        self.pings += screen.pings
        self.unfurls += screen.unfurls
        raw = self._raw(where, BOT, (body.get("content") or "").strip(), files)
        raw |= {"embeds": body.get("embeds") or [], "components": body.get("components") or []}
        return Shown(
            raw["id"], where, BOT, screen.text, screen.links, files, screen.buttons, screen.card, raw
        )

    def _describe_application(self, *_):
        return {
            "id": BOT_USER,
            "name": BOT,
            "description": "",
            "icon": None,
            "bot_public": True,
            "bot_require_code_grant": False,
            "owner": self.servers.user("admin"),
            "verify_key": "",
            "flags": self.message_content << 19,
        } | self.application

    def _set_commands(self, _, body):
        self.commands = body
        return [command | {"id": self._snowflake(), "application_id": BOT_USER} for command in body]

    def _open_dm(self, _, body):
        return self.servers.channel("@" + self.servers.names[str(body["recipient_id"])])

    def _find_member(self, path, _):
        name = self.servers.names.get(path["user_id"])
        if not (name and self.servers.belongs(name, path["guild_id"])):
            raise DiscordError(404, 10007)
        return self.servers.member(name)

    def _history(self, path, query):
        where, limit = self._where(path), int(query["limit"])
        after, before = int(query.get("after", 0)), int(query.get("before", 2**63))
        found = [m for m in self._threads.get(where, []) if m.where == where and after < int(m.id) < before]
        page = found[:limit] if "after" in query else found[-limit:]
        return [{k: v for k, v in self._readable(m.raw).items() if k != "guild_id"} for m in reversed(page)]

    def _create_message(self, path, body):
        where = self._where(path)
        self._require(where, "Send Messages in Threads" if where.id else "Send Messages")
        self._require(
            where, *["Embed Links"] * bool(body.get("embeds")), *["Attach Files"] * ("files" in body)
        )
        if where in self._locked:
            raise DiscordError(403, 160005)
        if where.channel.removeprefix("@") in self.closed_dms:
            raise DiscordError(403, 50007)
        earlier = self._nonces.get(body.get("nonce")) if body.get("enforce_nonce") else None
        if earlier and time.monotonic() - earlier.at < self.nonce_seconds:
            return earlier.raw
        message = self._nonces[body.get("nonce")] = self._show(self._render(body, where))
        self._announce("MESSAGE_CREATE", message.raw)
        return message.raw

    def _create_thread(self, path, body):
        where = self._where(path)
        self._require(where, "Create Public Threads")
        if where.id or where.channel.startswith("@"):
            raise DiscordError(400, 50024)
        if not 1 <= units(body["name"]) <= 100:
            self.violations.append(f"thread name of {units(body['name'])} characters")
            raise DiscordError(400, 50035)
        thread = Thread(where.channel, path["message_id"])
        if thread not in self._threads:
            raise DiscordError(404, 10008)
        if thread in self.titles:
            raise DiscordError(400, 160004)
        return self._open(thread, body["name"])

    def _open(self, thread, title):
        self.titles[thread], self._thread_ids[thread.id] = title, thread
        self._announce("THREAD_CREATE", self._describe(thread))
        self._changed()
        return self._describe(thread)

    def _callback(self, path, body):
        sent = self._interactions[path["interaction_token"]]
        if sent.ack_seconds is not None:
            raise DiscordError(400, 40060)
        if time.monotonic() - sent.at > 3:
            raise DiscordError(404, 10062)
        sent.ack_seconds = time.monotonic() - sent.at
        if body["type"] in (4, 5) and not body.get("data", {}).get("flags", 0) & 64:
            # Anyone can open a public response and read the command's options.
            self._show(Shown(self._snowflake(), sent.where, sent.by, f"/deepboner {sent.text}"))
        self._changed()
        return {"interaction": {"id": path["interaction_id"], "type": 2}, "resource": {"type": body["type"]}}

    def _follow_up(self, path, body):
        sent = self._interactions[path["webhook_token"]]
        if sent.ack_seconds is None:
            raise DiscordError(404, 10015)
        if time.monotonic() - sent.at > self.token_seconds:
            raise DiscordError(401, 50027)
        message = self._render(body, sent.where)
        if (body.get("flags") or 0) & 64:
            self._whisper(sent.by, message)
        else:
            self._show(message)
        return message.raw

    async def _serve_attachment(self, request):
        self.requests.append(("GET /attachments", dict(request.headers)))
        content = self._attachments.get(request.match_info["id"])
        return web.Response(status=404) if content is None else web.Response(body=content)


async def _read(request):
    if request.content_type == "multipart/form-data":
        form = await request.post()
        files = {}
        for field in (field for name, field in form.items() if name.startswith("files[")):
            with field.file:
                files[field.filename] = field.file.read()
        return json.loads(form["payload_json"]) | {"files": files}
    return await request.json() if request.can_read_body else dict(request.query)


def _json(body, status=200, headers=None):
    """The library takes only this exact content type, and without a quota sends one request at a time."""
    quota = {"X-Ratelimit-Limit": "50", "X-Ratelimit-Remaining": "49", "X-Ratelimit-Reset-After": "0.02"}
    headers = {"Content-Type": "application/json", **(headers or quota)}
    return web.Response(body=json.dumps(body).encode(), status=status, headers=headers)
