"""People in a Slack workspace, and the socket over which their doings reach the bot."""

import asyncio
import itertools
import re
import time
from contextlib import suppress
from dataclasses import dataclass

from aiohttp import WSMsgType, web

from tests.standins.chat import Sent, Shown, Thread
from tests.standins.slack.web_api import (
    APP_TOKEN,
    BOT_TOKEN,
    BOT_USER,
    TEAM,
    WebApi,
    channel_id,
    team_of,
    user_id,
)


@dataclass
class Envelope:
    kind: str
    payload: dict
    sent: Sent | None
    tries: int = 0
    delivered: float = 0.0


class SlackStandIn(WebApi):
    name = "slack"

    def __init__(self):
        super().__init__()
        self.retry_seconds = 3.0
        """How long an event waits for its acknowledgement. It is also sent again to every new socket."""
        self.unacked = {}
        self._numbers = itertools.count(1)

    @property
    def env(self):
        return {
            "SLACK_BOT_TOKEN": BOT_TOKEN,
            "SLACK_APP_TOKEN": APP_TOKEN,
            "SLACK_API_URL": f"{self.url}/api/",
        }

    async def command(self, text, *, by="alice", channel="general"):
        """Like a press, a command is lost if the bot is away: `acked` tells."""
        sent, number = Sent(by, Thread(channel), text), str(next(self._numbers))
        self._responses[number] = (sent, [])
        payload = {
            "command": "/deepboner",
            "text": _escape(text),
            "user_id": user_id(by),
            "user_name": by,
            "channel_id": channel_id(channel),
            "team_id": team_of(by),
            "trigger_id": f"{self._timestamp()}.{number}",
            "response_url": f"{self.url}/respond/{number}",
        }
        return await self._send("slash_commands", payload, sent)

    async def thread_under(self, sent):
        return Thread(sent.where.channel, sent.message.id)

    async def edit(self, sent, text):
        edited = sent.message.raw | {
            "text": f"<@{BOT_USER}> {_escape(text)}",
            "edited": {"ts": self._timestamp()},
        }
        changed = {
            "type": "message",
            "subtype": "message_changed",
            "message": edited,
            "ts": self._timestamp(),
        }
        await self.event(changed, sent.where.channel)
        await self.event(edited | {"type": "app_mention"}, sent.where.channel)

    async def redeliver(self, sent):
        for kind, payload in list(sent.payloads):
            await self._send(kind, payload, None)

    async def open_home(self, by="alice"):
        self.homes.pop(by, None)
        await self.event({"type": "app_home_opened", "user": user_id(by), "tab": "home"}, f"@{by}")
        return await self.until(lambda: self.homes.get(by), "the App Home page")

    async def event(self, event, channel="general", sent=None):
        """Send any event, written as Slack writes it."""
        payload = {
            "type": "event_callback",
            "team_id": TEAM,
            "event_id": f"Ev{next(self._numbers)}",
            "is_ext_shared_channel": channel in self.shared,
            "authorizations": [{"team_id": TEAM, "user_id": BOT_USER, "is_bot": True}],
            "event": {"channel": channel_id(channel)} | event,
        }
        return await self._send("events_api", payload, sent)

    async def settled(self):
        await self.until(lambda: not self.unacked, "every event to be acknowledged")

    async def refresh_socket(self):
        await self._sockets[-1].send_json({"type": "disconnect", "reason": "refresh_requested"})

    async def _write(self, where, text, by, mention, files):
        typed = re.sub(r"\{@(\w+)\}", lambda name: f"<@{user_id(name[1])}>", _autolink(_escape(text)))
        raw = {
            "type": "message",
            "user": user_id(by),
            "team": team_of(by),
            "ts": self._timestamp(),
            "text": f"<@{BOT_USER}> {typed}" if mention else typed,
        }
        if where.id:
            raw["thread_ts"] = where.id
        if files:
            stored = [self._store_file(name, content, len(content)) for name, content in files.items()]
            stubs = [{"id": file["id"], "file_access": "check_file_info"} for file in stored]
            raw |= {"subtype": "file_share", "files": stubs if where.channel in self.shared else stored}
        sent = Sent(by, where, text, self._show(Shown(raw["ts"], where, by, text, files=files, raw=raw)))
        direct = where.channel.startswith("@")
        if direct or where.channel in self.joined:
            await self.event(raw, where.channel, sent)
            if mention and not direct:
                await self.event(raw | {"type": "app_mention"}, where.channel, sent)
        return sent

    async def _press(self, message, label, by):
        payload = {
            "type": "block_actions",
            "team": {"id": TEAM},
            "user": {"id": user_id(by), "username": by, "team_id": team_of(by)},
            "channel": {"id": channel_id(message.where.channel)},
            "message": message.raw,
            "trigger_id": f"{self._timestamp()}.{next(self._numbers)}",
            "actions": [message.buttons[label] | {"block_id": "row"}],
        }
        return await self._send("interactive", payload, Sent(by, message.where, label))

    def _thread_for(self, message):
        return Thread(message.where.channel, message.id)

    def _echo(self, message):
        """Slack tells the bot of its own messages too."""
        if self._sockets:
            self._spawn(self.event(message.raw, message.where.channel))

    def _routes(self):
        return [*super()._routes(), web.get("/socket", self._serve_socket)]

    async def _send(self, kind, payload, sent):
        if sent:
            sent.payloads.append((kind, payload))
        identifier = f"envelope-{next(self._numbers)}"
        self.unacked[identifier] = Envelope(kind, payload, sent)
        await self._deliver(identifier)
        self._spawn(self._retry(identifier))
        return sent

    async def _deliver(self, identifier):
        if self._sockets and (envelope := self.unacked.get(identifier)):
            frame = {"type": envelope.kind, "envelope_id": identifier, "payload": envelope.payload}
            if envelope.tries:
                frame |= {"retry_attempt": envelope.tries, "retry_reason": "timeout"}
            envelope.tries += 1
            envelope.delivered = time.monotonic()
            with suppress(ConnectionError):
                await self._sockets[-1].send_json(frame)

    async def _retry(self, identifier):
        for _ in range(3):
            await asyncio.sleep(self.retry_seconds)
            if identifier not in self.unacked or self.unacked[identifier].kind != "events_api":
                return
            await self._deliver(identifier)

    async def _serve_socket(self, request):
        if request.query["ticket"] not in self._tickets:
            return web.Response(status=408)
        self._tickets.remove(request.query["ticket"])
        socket = web.WebSocketResponse(timeout=0.1)
        await socket.prepare(request)
        await socket.send_json({"type": "hello"})
        missed, self.unacked = self.unacked, {k: e for k, e in self.unacked.items() if e.kind == "events_api"}
        self._sockets.append(socket)
        self.connections += 1
        for identifier, envelope in missed.items():
            envelope.tries = max(envelope.tries, 1)
            await self._deliver(identifier)
        self._changed()
        try:
            async for frame in socket:
                if frame.type == WSMsgType.TEXT:
                    self._acknowledge(frame.json())
        finally:
            self._sockets = [other for other in self._sockets if other is not socket]
        return socket

    def _acknowledge(self, ack):
        envelope = self.unacked.pop(ack["envelope_id"], None)
        if envelope and (sent := envelope.sent):
            if sent.ack_seconds is None:
                sent.ack_seconds = time.monotonic() - envelope.delivered
            if ack.get("payload", {}).get("response_type") == "in_channel":
                self._show(Shown(self._timestamp(), sent.where, sent.by, f"/deepboner {sent.text}"))
        self._changed()


def _escape(text):
    return text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")


def _autolink(text):
    """As Slack's clients do, and its mobile client with the digits of an HPO id."""
    text = re.sub(r"https?://[^\s|]+", r"<\g<0>>", text)
    return re.sub(r"(?<=\bHP:)\d{7}\b", r"<tel:\g<0>|\g<0>>", text)
