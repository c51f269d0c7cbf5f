"""People on Discord, and the gateway over which their doings reach the bot."""

import asyncio
import re
from contextlib import suppress

from aiohttp import WSMsgType, web

from tests.standins.chat import BOT, Sent, Shown, Thread
from tests.standins.discord.rest import Rest
from tests.standins.discord.servers import BOT_ROLE, BOT_USER, ELSEWHERE, LAB, OTHER_ROLE, TOKEN

_CONTENT_INTENT = 1 << 15


class DiscordStandIn(Rest):
    name = "discord"

    def __init__(self):
        super().__init__()
        self.identifies = 0
        self._session = None
        self._events = []
        """The session's events, which a resumed connection gets again."""
        self._outgoing = {}

    @property
    def env(self):
        return {
            "DISCORD_TOKEN": TOKEN,
            "DISCORD_API_URL": f"{self.url}/api/v10",
            "DISCORD_GATEWAY_URL": self._gateway,
        }

    async def command(self, text, *, by="alice", channel="general", files=None):
        """Like a press, a command is lost if the bot is away: `acked` tells. `channel` may be a thread."""
        attached = [self._attach(name, content) for name, content in (files or {}).items()]
        options = [{"name": "question", "type": 3, "value": text}] + [
            {"name": option, "type": 11, "value": file["id"]}
            for option, file in zip(("file", "second_file"), attached, strict=False)
        ]
        data = {"id": "1", "name": "deepboner", "type": 1, "options": options}
        data["resolved"] = {"attachments": {file["id"]: file for file in attached}}
        where = channel if isinstance(channel, Thread) else Thread(channel)
        return self._interact(Sent(by, where, text), {"type": 2, "data": data})

    async def thread_under(self, sent):
        self._open(thread := Thread(sent.where.channel, sent.message.id), "Talk")
        return thread

    async def edit(self, sent, text):
        self._announce("MESSAGE_UPDATE", sent.message.raw | {"content": f"<@{BOT_USER}> {text}"})

    async def redeliver(self, sent):
        for kind, payload in sent.payloads:
            self._announce(kind, payload)

    async def event(self, kind, payload):
        """Send any event, written as Discord writes it."""
        self._announce(kind, payload)

    async def end_session(self):
        """Make the bot identify anew. Until it has, events are lost."""
        self._session = None
        sockets, self._sockets = self._sockets, []
        for socket in sockets:
            self._outgoing[socket].put_nowait({"op": 9, "d": False})

    async def _write(self, where, text, by, mention, files):
        """Here `{@role}` mentions the bot's role, and `{@managers}` another."""
        roles = {"role": BOT_ROLE, "managers": OTHER_ROLE}
        named = re.findall(r"\{@(\w+)\}", text) + [BOT] * mention

        def token(name):
            return f"<@&{roles[name[1]]}>" if name[1] in roles else f"<@{self.servers.user_id(name[1])}>"

        raw = self._raw(where, by, f"<@{BOT_USER}> " * mention + re.sub(r"\{@(\w+)\}", token, text), files)
        raw["mentions"] = [self.servers.user(name) for name in named if name not in roles]
        raw["mention_roles"] = [roles[name] for name in named if name in roles]
        sent = Sent(by, where, text, self._show(Shown(raw["id"], where, by, text, files=files, raw=raw)))
        if where.channel != "private":
            sent.payloads.append(("MESSAGE_CREATE", self._readable(raw)))
            await self.redeliver(sent)
        return sent

    async def _press(self, message, label, by):
        data = {"custom_id": message.buttons[label], "component_type": 2}
        return self._interact(
            Sent(by, message.where, label), {"type": 3, "data": data, "message": message.raw}
        )

    def _interact(self, sent, details):
        identifier, channel = self._snowflake(), sent.where.channel
        self._interactions[token := f"token-{identifier}"] = sent
        payload = details | {
            "id": identifier,
            "application_id": BOT_USER,
            "token": token,
            "version": 1,
            "channel": self._describe(sent.where),
            "app_permissions": str(self.servers.permissions(channel)),
            "attachment_size_limit": 10 * 2**20,
        }
        if guild := self.servers.guild_of(channel):
            payload |= {"guild_id": guild, "member": self.servers.member(sent.by)}
        else:
            payload["user"] = self.servers.user(sent.by)
        sent.payloads.append(("INTERACTION_CREATE", payload))
        if self._sockets:
            self._announce("INTERACTION_CREATE", payload)
        return sent

    def _thread_for(self, message):
        if message.where.channel.startswith("@"):
            return message.where
        return self._thread_ids.get(message.id)

    @property
    def _gateway(self):
        return self.url.replace("http", "ws") + "/gateway"

    def _routes(self):
        return [*super()._routes(), web.get("/gateway", self._serve_gateway)]

    def _announce(self, kind, payload):
        if self._session:
            self._events.append(frame := {"op": 0, "t": kind, "s": len(self._events) + 1, "d": payload})
            for socket in self._sockets:
                self._outgoing[socket].put_nowait(frame)

    async def _serve_gateway(self, request):
        socket = web.WebSocketResponse(timeout=0.1)
        await socket.prepare(request)
        outgoing = self._outgoing[socket] = asyncio.Queue()
        outgoing.put_nowait({"op": 10, "d": {"heartbeat_interval": 41_250}})
        writer = asyncio.create_task(_write_frames(socket, outgoing))
        try:
            async for frame in socket:
                if frame.type == WSMsgType.TEXT:
                    await self._obey(socket, frame.json())
        finally:
            writer.cancel()
            self._sockets = [other for other in self._sockets if other is not socket]
            del self._outgoing[socket]
        return socket

    async def _obey(self, socket, frame):
        details, outgoing = frame["d"], self._outgoing[socket]
        if frame["op"] == 1:
            outgoing.put_nowait({"op": 11})
        elif self._revoked or details["token"] != TOKEN:
            await socket.close(code=4004)
        elif frame["op"] == 2 and details["intents"] & _CONTENT_INTENT and not self.message_content:
            await socket.close(code=4014)
        elif frame["op"] == 2:
            self._identify(socket)
        elif details["session_id"] == self._session:
            for missed in self._events[details["seq"] :]:
                outgoing.put_nowait(missed)
            self._join(socket)
            self._announce("RESUMED", {})
        else:
            outgoing.put_nowait({"op": 9, "d": False})

    def _identify(self, socket):
        self.identifies += 1
        self._session, self._events = f"session-{self.identifies}", []
        self._join(socket)
        ready = {
            "user": self.servers.user(BOT),
            "session_id": self._session,
            "resume_gateway_url": self._gateway,
        }
        self._announce(
            "READY", ready | {"guilds": [{"id": g, "unavailable": True} for g in (LAB, ELSEWHERE)]}
        )
        # Threads are left out, as archived ones are, so the bot has to cope with not knowing them.
        for guild in (LAB, ELSEWHERE):
            self._announce("GUILD_CREATE", self.servers.guild(guild))

    def _join(self, socket):
        self._sockets.append(socket)
        self.connections += 1
        self._changed()


async def _write_frames(socket, outgoing):
    with suppress(ConnectionError):
        while True:
            await socket.send_json(await outgoing.get())
