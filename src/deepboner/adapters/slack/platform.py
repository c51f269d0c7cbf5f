"""Slack as a `Platform`."""

import asyncio
import logging
from contextlib import AsyncExitStack, suppress

from pydantic import SecretStr
from slack_bolt.adapter.socket_mode.aiohttp import AsyncSocketModeHandler
from slack_bolt.error import BoltError

from deepboner.adapters.slack import blocks, checks, files
from deepboner.adapters.slack.api import SlackApi, SlackRefused
from deepboner.adapters.slack.blocks import Json
from deepboner.adapters.slack.delivery import NO_PREVIEWS, Delivery
from deepboner.adapters.slack.listeners import Listeners
from deepboner.adapters.slack.workspace import Workspace
from deepboner.bot.chat_options import ChatOptions
from deepboner.bot.messages import Incoming, Person, Place, Reply, Upload
from deepboner.bot.platform import Check, Delayed, Desk, PlatformSetupError, Refused
from deepboner.bot.store.inbox import digest
from deepboner.research.prose import paragraph

logger = logging.getLogger(__name__)

_CONNECT_SECONDS = 30
_PING_SECONDS = 3
_CLOCK_SKEW_SECONDS = 600
_MOVED = Reply(blocks=[paragraph("I have answered in your direct messages with me.")])


class SlackPlatform:
    name = "slack"
    _api: SlackApi
    _workspace: Workspace

    def __init__(self, options: ChatOptions) -> None:
        self._options = options
        self._running = AsyncExitStack()

    async def start(self, desk: Desk) -> None:
        async with AsyncExitStack() as stack:
            self._api = self._new_api()
            await stack.enter_async_context(self._api.http)
            identity, granted = await checks.identify(self._api)
            if not (scopes := checks.scope_check(granted)).ok:
                logger.warning("Slack scopes: %s", scopes.detail)
            self._workspace = Workspace(self._api, identity)
            stack.callback(self._workspace.close)
            await self._workspace.load()
            await self._connect(desk, stack)
            self._running = stack.pop_all()

    async def stop(self) -> None:
        await self._running.aclose()

    async def open_thread(
        self, message: Incoming, title: str, opening: Reply, *, key: str, again: bool, direct: bool = False
    ) -> Place:
        place = message.place
        # A command in a DM may stand between two people, where the bot cannot post.
        moves = (direct and not place.direct) or (message.kind == "command" and place.direct)
        channel = await self._direct_channel(message.sender) if moves else place.channel
        thread = None if moves else place.thread or message.handle.get("ts")
        delivery = Delivery(self._api, self._workspace.bot_user, channel, thread, key, _earliest(message))
        try:
            await delivery.send(opening, again=again)
        except SlackRefused as refusal:
            if refusal.code != "not_in_channel" or message.kind != "command":
                raise
            await self._join(channel, refusal)
            await delivery.send(opening, again=again)
        if channel != place.channel:
            with suppress(Refused, Delayed):
                await self._show_ephemeral(message, _MOVED)
        await self._workspace.learn_channel(channel)
        return self._workspace.place(channel, thread or delivery.first)

    async def post(self, place: Place, reply: Reply, *, key: str, again: bool) -> None:
        delivery = Delivery(self._api, self._workspace.bot_user, place.channel, place.thread, key)
        await delivery.send(reply, again=again)

    async def whisper(self, message: Incoming, reply: Reply) -> None:
        words = reply.model_copy(update={"files": []})
        if message.place.direct and message.kind != "command":
            channel, thread = message.place.channel, message.place.thread
        else:
            with suppress(Refused):
                await self._show_ephemeral(message, words)
                return
            channel, thread = await self._direct_channel(message.sender), None
        # A whisper comes with no word of earlier tries, so one that would stay is always looked for.
        key = digest(message.id, words.model_dump_json())
        delivery = Delivery(self._api, self._workspace.bot_user, channel, thread, key, _earliest(message))
        await delivery.send(words, again=True)

    async def download(self, upload: Upload, *, max_bytes: int) -> bytes:
        return await files.download(self._api, upload, max_bytes)

    async def link(self, place: Place) -> str | None:
        if not self._workspace.url:
            return None
        channel = f"{self._workspace.url.rstrip('/')}/archives/{place.channel}"
        return f"{channel}/p{place.thread.replace('.', '')}" if place.thread else channel

    async def is_admin(self, place: Place, person: Person) -> bool:
        return not person.outsider and await self._workspace.is_admin(person.id)

    async def can_read(self, place: Place, person: Person) -> bool:
        try:
            return await self._workspace.can_read(place.channel, person)
        except Refused:
            return False

    async def check(self) -> list[Check]:
        api = self._new_api()
        async with api.http:
            return await checks.run(api, _reveal(self._options.slack_app_token))

    def _new_api(self) -> SlackApi:
        return SlackApi(self._options.slack_api_url, _reveal(self._options.slack_bot_token))

    async def _connect(self, desk: Desk, stack: AsyncExitStack) -> None:
        app_token = _reveal(self._options.slack_app_token)
        address = await checks.socket_address(self._api, app_token)
        try:
            app = Listeners(self._api, self._workspace, desk).app()
        except BoltError:
            raise PlatformSetupError(
                "Unset SLACK_CLIENT_ID and SLACK_CLIENT_SECRET: they switch Slack's library to OAuth."
            ) from None
        handler = AsyncSocketModeHandler(app, app_token, ping_interval=_PING_SECONDS)
        stack.push_async_callback(handler.client.close)
        handler.client.wss_uri = address
        stack.callback(asyncio.create_task(_expire_addresses(handler)).cancel)
        try:
            async with asyncio.timeout(_CONNECT_SECONDS):
                await handler.connect_async()  # type: ignore[no-untyped-call]
        except TimeoutError:
            raise PlatformSetupError(
                "Slack's socket could not be opened. Check that the network allows outgoing WebSockets."
            ) from None

    async def _direct_channel(self, person: Person) -> str:
        return str((await self._api.post("conversations.open", users=person.id))["channel"]["id"])

    async def _join(self, channel: str, refusal: SlackRefused) -> None:
        try:
            await self._api.post("conversations.join", channel=channel)
        except SlackRefused:
            raise refusal from None

    async def _show_ephemeral(self, message: Incoming, reply: Reply) -> None:
        where = {"channel": message.place.channel, "thread_ts": message.place.thread}
        for body in _messages(reply):
            if url := message.handle.get("response_url"):
                await self._api.respond(url, {"response_type": "ephemeral", **NO_PREVIEWS, **body})
            else:
                await self._api.post("chat.postEphemeral", **where, user=message.sender.id, **body)


async def _expire_addresses(handler: AsyncSocketModeHandler) -> None:
    """A socket's address soon lapses, and the library would go on trying one that failed for ever."""
    while True:
        await asyncio.sleep(_PING_SECONDS)
        if not await handler.client.is_connected():
            handler.client.wss_uri = None


def _reveal(token: SecretStr | None) -> str:
    return token.get_secret_value() if token else ""


def _messages(reply: Reply) -> list[Json]:
    prose, messages = blocks.pieces(reply.blocks), []
    while run := blocks.first_message(prose):
        prose = prose[len(run) :]
        messages.append(blocks.message(run, [] if prose else reply.buttons))
    return messages


def _earliest(message: Incoming) -> str | None:
    """A time before any answer to this message."""
    if received := message.handle.get("received"):
        return str(int(received) - _CLOCK_SKEW_SECONDS)
    return message.handle.get("ts")
