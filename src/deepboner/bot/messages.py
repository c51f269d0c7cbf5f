"""Messages in and out, in terms that belong to no platform."""

from typing import Literal

from pydantic import BaseModel, ConfigDict

from deepboner.research.prose import Block


class Place(BaseModel):
    """Where a message stands, and so where its answer goes."""

    model_config = ConfigDict(frozen=True)

    platform: str
    space: str = ""
    """The Slack workspace or Discord server. Empty in a Discord DM."""
    channel: str
    """For a Discord thread, its parent channel."""
    thread: str | None = None
    """None outside a thread, and where a platform has none, as in a Discord DM."""
    direct: bool = False
    shared_outside: bool = False
    """People from another organisation can read it, or that could not be ruled out."""


class Person(BaseModel):
    id: str
    name: str
    outsider: bool = False
    """From another organisation, or sharing no served server with the bot."""


class Upload(BaseModel):
    """A file that someone attached. `Platform.download` fetches it."""

    name: str
    size: int
    location: str


class Incoming(BaseModel):
    id: str
    """The same for every delivery and every edit of one message, and unique on its platform."""
    kind: Literal["command", "message", "button"]
    place: Place
    sender: Person
    text: str
    """As typed, without the bot's mention. For a button, the command that it stands for."""
    mentions_bot: bool = False
    mentions_others: bool = False
    """It names or replies to another person."""
    mention_needed: bool = False
    """The platform hides messages here that do not mention the bot, so follow-ups must mention it."""
    uploads: list[Upload] = []
    session: str | None = None
    """The session that a button belongs to."""
    deep: bool = False
    """Deep mode was chosen with a switch, as in the terminal."""
    handle: dict[str, str] = {}
    """Whatever the adapter needs in order to answer this message. The bot only stores it."""


class Button(BaseModel):
    """Pressing it is the same as typing `command` in the session's thread."""

    label: str
    command: str
    session: str


class File(BaseModel):
    model_config = ConfigDict(ser_json_bytes="base64", val_json_bytes="base64")

    name: str
    media_type: str
    content: bytes


class Reply(BaseModel):
    """Text or files. Files go in a reply of their own, so that each reply is one act of delivery."""

    blocks: list[Block] = []
    buttons: list[Button] = []
    files: list[File] = []
    card: bool = False
    """A result, which the platform sets off from the conversation."""
