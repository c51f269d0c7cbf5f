"""The driver that the Slack and Discord stand-ins share: people act, and a test reads what they would see.

Channels: `general` is public with the bot in it, and `team` is private to alice, bob and the bot. The bot
cannot post in `private`. `lobby` is public: in Slack the bot has yet to join it, and in Discord it may not
open threads there. `shared` is a Slack Connect channel, or a channel of a Discord server that is not served.
`@alice` is her DM with the bot.

People: any name is a colleague, except that `admin` runs the place and `stranger` is from outside.
"""

import asyncio
import random
import time
from collections import deque
from dataclasses import dataclass, field

from aiohttp import web

from deepboner.bot.chat_options import ChatOptions

BOT = "DeepBoner"
PEOPLE = ("alice", "bob", "carol", "admin")
CHANNELS = ("general", "team", "private", "lobby", "shared")
PASSING_FAULTS = ("rate_limit", "server_error", "drop_before", "drop_after", "error_after")
PATIENCE = 60


def units(text):
    return len(text.encode("utf-16-le")) // 2


@dataclass(frozen=True)
class Thread:
    channel: str
    id: str | None = None
    """None for the channel itself, which is where a session in a Discord DM runs."""


@dataclass(eq=False)
class Shown:
    """A message as its readers see it."""

    id: str
    where: Thread
    author: str
    text: str
    links: list = field(default_factory=list)
    """Pairs of label and address."""
    files: dict = field(default_factory=dict)
    buttons: dict = field(default_factory=dict)
    """From label to the value that a press sends."""
    card: bool = False
    raw: dict = field(default_factory=dict, repr=False)
    at: float = field(default_factory=time.monotonic)


@dataclass(eq=False)
class Sent:
    """Something that a person did."""

    by: str
    where: Thread
    text: str
    message: Shown | None = None
    """None for a command or a press."""
    at: float = field(default_factory=time.monotonic)
    ack_seconds: float | None = None
    """From delivery to acknowledgement. Discord's messages get none."""
    thread: Thread | None = None
    payloads: list = field(default_factory=list, repr=False)


class ChatStandIn:
    name = ""

    def __init__(self):
        self.log = []
        """Every message that others can see, in order."""
        self.pings = []
        self.unfurls = []
        self.violations = []
        """Requests refused for breaking one of the platform's limits."""
        self.requests = []
        """The name and arguments of every API call."""
        self.refuse_uploads = False
        self.connections = 0
        self._sockets = []
        self._threads = {}
        self._whispers = {}
        self._unclaimed = []
        self._faults = deque()
        self._chaos = (0.0, random.Random(0))
        self._locked, self._deleted = set(), set()
        self._revoked = False
        self._change = asyncio.Event()
        self._tasks = set()

    async def __aenter__(self):
        app = web.Application(client_max_size=64 * 2**20)
        app.add_routes(self._routes())
        self._runner = web.AppRunner(app, access_log=None, shutdown_timeout=0.1)
        await self._runner.setup()
        await web.TCPSite(self._runner, "127.0.0.1", 0).start()
        self.url = f"http://127.0.0.1:{self._runner.addresses[0][1]}"
        return self

    async def __aexit__(self, *_):
        for task in list(self._tasks):
            task.cancel()
        await self.drop_socket()
        await self._runner.cleanup()

    def options(self, **changes):
        return ChatOptions(**{name.lower(): value for name, value in self.env.items()} | changes)

    # What people do. Each platform adds `command`, `edit`, `redeliver`, `_write` and `_press`.

    async def say(self, text, *, by="alice", channel="general", files=None):
        """Talk in a channel. `thread_under` gives the thread that colleagues can hold beneath it."""
        return await self._write(Thread(channel), text, by, False, files or {})

    async def mention(self, text, *, by="alice", channel="general", files=None):
        return await self._write(Thread(channel), text, by, True, files or {})

    async def dm(self, text, *, by="alice", files=None):
        return await self._write(Thread(f"@{by}"), text, by, False, files or {})

    async def reply(self, thread, text, *, by="alice", mention=False, files=None):
        """In `text`, `{@bob}` mentions bob."""
        return await self._write(thread, text, by, mention, files or {})

    async def press(self, thread, label, *, by="alice"):
        """Press the latest button whose label contains `label`."""

        def find():
            buttons = ((m, name) for m in reversed(self.messages(thread)) for name in m.buttons)
            return next(((m, name) for m, name in buttons if label.lower() in name.lower()), None)

        message, name = await self.until(find, f"a button {label!r}")
        return await self._press(message, name, by)

    # What they see

    def messages(self, thread, *, everyone=False):
        """The bot's messages in a thread, beginning with its root if the bot wrote that."""
        return [m for m in self._threads.get(thread, []) if everyone or m.author == BOT]

    def text(self, thread):
        return "\n".join(message.text for message in self.messages(thread))

    def files(self, thread):
        return {name: content for m in self.messages(thread) for name, content in m.files.items()}

    def whispers(self, person="alice"):
        """What the bot showed to this person alone: ephemeral messages and their DM."""
        return self._whispers.get(person, [])

    async def thread_of(self, sent, *, containing=None, patience=PATIENCE):
        """Wait for the thread in which the bot answers, be that in the sender's DM.

        A command leaves no message to answer under. With several under way in one channel, say what the
        opening of this one contains.
        """
        if sent.thread is None:
            sent.thread = await self.until(lambda: self._claim(sent, containing), "a thread", patience)
        return sent.thread

    async def wait_for(self, thread, wanted="", *, after=None, patience=PATIENCE):
        """The first bot message later than `after` with `wanted` in its text or file names, or true of it."""
        return await self._wait(lambda: self.messages(thread), wanted, after, patience)

    async def wait_for_whisper(self, person="alice", wanted="", *, after=None, patience=PATIENCE):
        return await self._wait(lambda: self.whispers(person), wanted, after, patience)

    async def acked(self, sent, patience=PATIENCE):
        await self.until(lambda: sent.ack_seconds is not None, "an acknowledgement", patience)
        return sent.ack_seconds

    async def connected(self, *, after=0, patience=PATIENCE):
        """Wait for a live connection. After a restart, pass the earlier value of `connections`."""
        await self.until(lambda: self._sockets and self.connections > after, "a connection", patience)

    async def until(self, condition, what="the condition", patience=PATIENCE):
        deadline = time.monotonic() + patience
        while not (found := condition()):
            if time.monotonic() > deadline:
                recent = "\n".join(
                    f"{m.where} {m.author}: {m.text[:300]} {list(m.files)}" for m in self.log[-8:]
                )
                whispers = {who: said[-1].text[:300] for who, said in self._whispers.items()}
                raise AssertionError(f"Waited in vain for {what}. Latest:\n{recent}\nWhispers: {whispers}")
            waiting = asyncio.ensure_future(self._change.wait())
            try:
                await asyncio.wait([waiting], timeout=0.05)
            finally:
                waiting.cancel()
        return found

    # Faults

    def fail(self, *faults):
        """Give the next posts or uploads these faults, one each: `PASSING_FAULTS`, `too_long` or None."""
        self._faults.extend(faults)

    def chaos(self, rate, seed=0):
        """Give this share of all posts and uploads a passing fault."""
        self._chaos = (rate, random.Random(seed))

    def lock(self, thread):
        self._locked.add(thread)

    def delete(self, thread):
        self._deleted.add(thread)

    def revoke_token(self):
        self._revoked = True

    async def drop_socket(self):
        sockets, self._sockets = self._sockets, []
        for socket in sockets:
            await socket.close(code=4000)

    # For the two platforms

    def _next_fault(self):
        if self._faults:
            return self._faults.popleft()
        rate, chance = self._chaos
        return chance.choice(PASSING_FAULTS) if chance.random() < rate else None

    async def _with_fault(self, request, act):
        """Answer a post, unless a fault is due."""
        fault = self._next_fault()
        if fault in (None, "drop_after", "error_after"):
            response = await act()
            if fault is None:
                return response
        if fault.startswith("drop"):
            if request.transport:
                request.transport.abort()
            return web.Response()
        return self._fault_response(fault)

    def _show(self, message):
        self.log.append(message)
        self._threads.setdefault(message.where, []).append(message)
        if message.where.id is None:
            self._threads[Thread(message.where.channel, message.id)] = [message]
            if message.author == BOT:
                self._unclaimed.append(message)
        if message.author == BOT and message.where.channel.startswith("@"):
            self._whisper(message.where.channel[1:], message)
        self._changed()
        return message

    def _whisper(self, person, message):
        self._whispers.setdefault(person, []).append(message)
        self._changed()

    def _changed(self):
        self._change.set()
        self._change = asyncio.Event()

    def _spawn(self, coroutine):
        task = asyncio.create_task(coroutine)
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)

    def _claim(self, sent, containing):
        if sent.message:
            own = sent.where if sent.where.id else self._thread_for(sent.message)
            if own and any(message.at > sent.at for message in self.messages(own)):
                return own
        channels = {f"@{sent.by}"} if sent.message else {f"@{sent.by}", sent.where.channel}
        for root in self._unclaimed:
            fits = root.at > sent.at and root.where.channel in channels and (containing or "") in root.text
            if fits and (thread := self._thread_for(root)):
                self._unclaimed.remove(root)
                return thread
        if sent.where.id and any(message.at > sent.at for message in self.messages(sent.where)):
            return sent.where
        return None

    async def _wait(self, messages, wanted, after, patience):
        def fits(message):
            if after is not None and message.at <= after.at:
                return False
            if callable(wanted):
                return wanted(message)
            return any(wanted in text for text in (message.text, *message.files))

        return await self.until(lambda: next(filter(fits, messages()), None), repr(wanted), patience)
