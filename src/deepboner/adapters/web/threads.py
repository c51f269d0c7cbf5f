"""What the page's script asks of the server: to send a message, collect replies and fetch a file."""

import asyncio
from functools import partial
from typing import Annotated, Self
from urllib.parse import quote

from fastapi import APIRouter, Depends, HTTPException, Path, Request, Response
from pydantic import BaseModel, Field

from deepboner.adapters.web.platform import WebPlatform
from deepboner.adapters.web.uploads import Uploads
from deepboner.bot.local import LocalBot
from deepboner.bot.messages import Button, Incoming, Person, Place, Reply
from deepboner.bot.platform import Refused
from deepboner.bot.store.errors import DatabaseUnavailable, persistently
from deepboner.bot.store.sessions import Session
from deepboner.research.prose import bold, note, paragraph

_MOST_UNANSWERED = 50


class Sent(BaseModel):
    text: str = Field(default="", max_length=1_000_000)
    deep: bool = False
    files: list[str] = []
    session: str | None = Field(default=None, pattern=r"^\w{1,64}$")
    """Given for a button."""


class Shown(BaseModel):
    number: int
    html: str


class News(BaseModel):
    posts: list[Shown]
    working: bool
    running: bool
    """A session is taking steps, and so can be stopped."""


async def _visitor(request: Request) -> Person:
    person: Person | None = request.scope["visitor"]
    if person is None:
        raise HTTPException(401, "This page needs a cookie to keep your threads yours. Allow it, and reload.")
    return person


Visitor = Annotated[Person, Depends(_visitor)]


async def _place(visitor: Visitor, thread: Annotated[str, Path(pattern=r"^[0-9a-f]{16}$")]) -> Place:
    return Place(platform=WebPlatform.name, channel=visitor.id, thread=thread, direct=True)


Thread = Annotated[Place, Depends(_place)]


class Threads:
    def __init__(self, bot: LocalBot, platform: WebPlatform, uploads: Uploads) -> None:
        self._bot = bot
        self._platform = platform
        self._uploads = uploads
        self._unanswered: dict[Place, list[Incoming]] = {}
        self._tasks: set[asyncio.Task[None]] = set()
        self.routes = APIRouter(prefix="/threads/{thread}")
        self.routes.post("", status_code=204)(self.send)
        self.routes.get("")(self.news)
        self.routes.get("/files/{number}/{position}")(self.file)

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)

    async def send(self, sent: Sent, visitor: Visitor, place: Thread) -> None:
        own = (messages for other, messages in self._unanswered.items() if other.channel == visitor.id)
        if sum(map(len, own)) >= _MOST_UNANSWERED:
            raise HTTPException(429, "Many of your messages still wait for an answer. Send this after them.")
        message = self._platform.message(place, visitor, sent.text.strip(), deep=sent.deep)
        if sent.session:
            message.kind, message.session = "button", sent.session
        try:
            message.uploads = self._uploads.take(sent.files)
            await self._bot.desk.receive(message)
        except Refused as refusal:
            raise HTTPException(400, str(refusal)) from None
        except DatabaseUnavailable:
            self._uploads.discard(message.uploads)
            raise HTTPException(503, "The database cannot be reached. Try again in a moment.") from None
        if place not in self._unanswered:
            self._tasks.add(task := asyncio.create_task(self._see_through(place)))
            task.add_done_callback(self._tasks.discard)
        self._unanswered.setdefault(place, []).append(message)

    async def news(self, place: Thread, after: int = 0) -> News:
        # Read before the posts, so that the browser never hears of the end ahead of the last reply.
        unanswered = place in self._unanswered
        session = await self._bot.services.sessions.at(place)
        if session and not (after or unanswered or self._platform.posts(place)):
            await self._platform.show(place, _reopened(session))
        posts = [post for post in self._platform.posts(place) if post.number > after]
        running = bool(session and session.busy)
        return News(
            posts=[Shown(number=post.number, html=post.html) for post in posts],
            working=unanswered or running,
            running=running,
        )

    async def file(self, place: Thread, number: int, position: Annotated[int, Path(ge=0)]) -> Response:
        files = next((post.files for post in self._platform.posts(place) if post.number == number), [])
        if position >= len(files):
            return Response(
                "That file is not here. Say “report” in its thread.", 404, media_type="text/plain"
            )
        file = files[position]
        manner = "inline" if file.media_type == "image/png" else "attachment"
        disposition = f"{manner}; filename*=UTF-8''{quote(file.name, safe='')}"
        return Response(
            file.content, media_type=file.media_type, headers={"content-disposition": disposition}
        )

    async def _see_through(self, place: Place) -> None:
        """A message can be put off or handled again, so its files are needed until the thread is at rest."""
        messages = self._unanswered[place]
        while count := len(messages):
            await persistently(partial(self._bot.settled, place))
            self._uploads.discard([upload for message in messages[:count] for upload in message.uploads])
            del messages[:count]
        del self._unanswered[place]


def _reopened(session: Session) -> Reply:
    return Reply(
        blocks=[
            paragraph(bold("Reopened: "), session.title),
            note(
                "The earlier replies are not kept, but the evidence is. Ask a follow-up, or see the report."
            ),
        ],
        buttons=[Button(label="Report", command="report", session=session.id)],
    )
