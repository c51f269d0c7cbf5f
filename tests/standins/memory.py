"""A chat platform in memory, for tests of what the bot says and stores."""

import asyncio
import itertools
import time
from collections import deque
from dataclasses import dataclass

from deepboner.bot.messages import Incoming, Person, Place, Reply, Upload
from deepboner.bot.platform import Delayed, Refused
from deepboner.research.prose import plain_text

PATIENCE = 60


@dataclass
class Posted:
    place: Place
    reply: Reply
    key: str

    @property
    def text(self):
        return plain_text(self.reply.blocks)


async def until(condition, what="the condition", patience=PATIENCE):
    """Wait for a plain or an async condition, and return its value."""
    deadline = time.monotonic() + patience
    while True:
        found = condition()
        if found := await found if asyncio.iscoroutine(found) else found:
            return found
        assert time.monotonic() < deadline, f"Waited in vain for {what}."
        await asyncio.sleep(0.01)


class MemoryPlatform:
    """Channels have threads, and a DM (channel `@alice`) has none. It outlives restarts of the bot.

    `admin` is an admin and `stranger` an outsider. The channel `shared` is open to outsiders, and the bot
    cannot post in `closed`.
    """

    def __init__(self, name="memory"):
        self.name = name
        self.desk = None
        self.posts = []
        self.whispers = []
        """Pairs of a person's id and the text."""
        self.titles = []
        self.faults = deque()
        """Raised by the next posts, one each. A `Delayed` without `nothing_sent` comes after the post."""
        self.refuse_uploads = False
        self.members = {}
        """Who may read a channel. One that is absent is public."""
        self._files = {}
        self._ids = itertools.count(1)

    # What people do

    def message(self, text, where="general", *, by="alice", kind="message", files=None, **fields):
        if isinstance(where, str):
            direct, shared = where.startswith("@"), where == "shared"
            where = Place(
                platform=self.name, space="lab", channel=where, direct=direct, shared_outside=shared
            )
        number = f"{next(self._ids):06}"
        self._files |= {f"{number}/{name}": content for name, content in (files or {}).items()}
        uploads = [Upload(name=n, size=len(c), location=f"{number}/{n}") for n, c in (files or {}).items()]
        sender = Person(id=by, name=by.title(), outsider=by == "stranger")
        return Incoming(
            id=number, kind=kind, place=where, sender=sender, text=text, uploads=uploads, **fields
        )

    async def send(self, text, where="general", **fields):
        """Returns the place where a session begun by this message would run."""
        message = self.message(text, where, **fields)
        await self.desk.receive(message)
        return self._thread_for(message)

    async def mention(self, text, where="general", **fields):
        return await self.send(text, where, mentions_bot=True, **fields)

    async def command(self, text, where="general", **fields):
        return await self.send(text, where, kind="command", **fields)

    async def press(self, thread, label, *, by="alice"):
        buttons = [button for post in self.posted(thread) for button in post.reply.buttons]
        button = [button for button in buttons if label.lower() in button.label.lower()][-1]
        await self.send(button.command, thread, by=by, kind="button", session=button.session)

    # What they see

    def posted(self, place):
        return [p for p in self.posts if (p.place.channel, p.place.thread) == (place.channel, place.thread)]

    def texts(self, place):
        return [post.text for post in self.posted(place) if post.reply.blocks]

    def cards(self, place):
        return [post.text for post in self.posted(place) if post.reply.card]

    def files(self, place):
        return {file.name: file.content for post in self.posted(place) for file in post.reply.files}

    async def wait_for(self, place, words):
        return await until(lambda: next((text for text in self.texts(place) if words in text), None), words)

    # The platform

    async def start(self, desk):
        self.desk = desk

    async def stop(self):
        self.desk = None

    async def open_thread(self, message, title, opening, *, key, again, direct=False):
        place = self._thread_for(message)
        if direct:
            place = Place(platform=self.name, space="lab", channel=f"@{message.sender.id}", direct=True)
        await self.post(place, opening, key=key, again=again)
        self.titles.append(title)
        return place

    async def post(self, place, reply, *, key, again):
        if place.channel == "closed":
            raise Refused("I cannot post in this channel. Invite me to it.")
        if reply.files and self.refuse_uploads:
            raise Refused("Uploads are switched off here.")
        fault = self.faults.popleft() if self.faults else None
        arrives = fault is None or (isinstance(fault, Delayed) and not fault.nothing_sent)
        if arrives and not (again and any(post.key == key for post in self.posts)):
            self.posts.append(Posted(place, reply, key))
        if fault:
            raise fault

    async def whisper(self, message, reply):
        self.whispers.append((message.sender.id, plain_text(reply.blocks)))

    async def download(self, upload, *, max_bytes):
        if upload.size > max_bytes:
            raise Refused(f"{upload.name} is too large.")
        return self._files[upload.location]

    async def link(self, place):
        return f"https://chat.example/{place.channel}/{place.thread or ''}"

    async def is_admin(self, place, person):
        return person.id == "admin"

    async def can_read(self, place, person):
        if place.direct:
            return place.channel == f"@{person.id}"
        return person.id in self.members.get(place.channel, [person.id])

    async def check(self):
        return []

    def _thread_for(self, message):
        place = message.place
        return place if place.thread or place.direct else place.model_copy(update={"thread": message.id})
