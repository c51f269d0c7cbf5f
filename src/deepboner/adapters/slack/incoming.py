"""Slack's events, commands and button presses as `Incoming` messages."""

import asyncio
import re
import time
from collections.abc import Callable
from contextlib import suppress

from deepboner.adapters.slack.api import SlackApi
from deepboner.adapters.slack.blocks import Json
from deepboner.adapters.slack.workspace import Workspace
from deepboner.bot.messages import Incoming, Upload
from deepboner.bot.platform import Delayed, Refused

_SPOKEN = (None, "file_share", "thread_broadcast")
_TOKEN = re.compile(r"<([^<>|]+)(?:\|([^<>]*))?>")
_ENTITY = re.compile("&(amp|lt|gt);")
_ENTITIES = {"amp": "&", "lt": "<", "gt": ">"}
_ADDRESSEE = re.compile(r"<(?:@|!subteam\^)(\w+)[|>]")
_STUB_SECONDS = 1.5


def typed_text(text: str, bot_user: str, name: Callable[[str], str] = str) -> str:
    """What the sender typed, before Slack made links of its addresses and numbers."""

    def unwrap(token: re.Match[str]) -> str:
        target, label = token[1], token[2]
        if target[0] == "@":
            return "@" + (label or name(target[1:]))
        if target[0] == "#":
            return "#" + (label or target[1:])
        if target[0] == "!":
            return label if label and "^" in target else "@" + target[1:]
        # Slack shortens the label of a long pasted address.
        return target if not label or "…" in label else label

    text = re.sub(rf"<@{re.escape(bot_user)}(?:\|[^<>]*)?>[:,]? ?", "", text)
    return _decode(_TOKEN.sub(unwrap, text)).strip()


def _decode(text: str) -> str:
    return _ENTITY.sub(lambda entity: _ENTITIES[entity[1]], text)


async def from_event(body: Json, workspace: Workspace, api: SlackApi) -> Incoming | None:
    """None for what cannot be meant for the bot: bots, edits, notices and talk outside threads."""
    event = body["event"]
    workspace.note_sharing(event["channel"], body.get("is_ext_shared_channel"))
    is_human = event.get("user") not in (None, "USLACKBOT") and not event.get("bot_id")
    if not is_human or event.get("subtype") not in _SPOKEN or "edited" in event:
        return None
    text = event.get("text") or ""
    addressees = set(_ADDRESSEE.findall(text))
    mentions_bot = event["type"] == "app_mention" or workspace.bot_user in addressees
    place = workspace.place(event["channel"], event.get("thread_ts"))
    if not (mentions_bot or place.direct or place.thread):
        return None
    files = event.get("files", [])
    team = event.get("user_team") or event.get("team") or (files[0].get("user_team") if files else None)
    return Incoming(
        id=f"{workspace.team}:{place.channel}:{event['ts']}",
        kind="message",
        place=place,
        sender=await workspace.person(event["user"], team, place),
        text=typed_text(text, workspace.bot_user, workspace.known_name),
        mentions_bot=mentions_bot,
        mentions_others=bool(addressees - {workspace.bot_user}),
        uploads=await asyncio.gather(*(_upload(file, api) for file in files)),
        handle={"ts": event["ts"]},
    )


async def from_command(command: Json, workspace: Workspace) -> Incoming:
    place = workspace.place(command["channel_id"])
    return Incoming(
        id=f"command:{command['trigger_id']}",
        kind="command",
        place=place,
        sender=await workspace.person(command["user_id"], command.get("team_id"), place),
        # The manifest asks for commands without tokens, so here `<…>` is what the sender typed.
        text=_decode(command.get("text") or "").strip(),
        mentions_bot=True,
        handle={"response_url": command["response_url"], "received": str(int(time.time()))},
    )


async def from_button(body: Json, workspace: Workspace) -> Incoming:
    session, _, command = body["actions"][0]["value"].partition(":")
    user, message = body["user"], body.get("message", {})
    channel = body["channel"]["id"]
    thread = message.get("thread_ts") or body.get("container", {}).get("thread_ts") or message.get("ts")
    place = workspace.place(channel, thread)
    return Incoming(
        id=f"button:{body['trigger_id']}",
        kind="button",
        place=place,
        sender=await workspace.person(user["id"], user.get("team_id"), place),
        text=command,
        mentions_bot=True,
        session=session,
    )


async def _upload(file: Json, api: SlackApi) -> Upload:
    if file.get("file_access") == "check_file_info":
        # In Slack Connect an event holds only the file's id. Its name is worth a slower acknowledgement.
        with suppress(Refused, Delayed, TimeoutError):
            async with asyncio.timeout(_STUB_SECONDS):
                file = (await api.get("files.info", file=file["id"]))["file"]
    location = file.get("url_private_download") or file.get("url_private") or file["id"]
    return Upload(name=file.get("name") or "file", size=file.get("size") or 0, location=location)
