"""Posting a reply to Slack exactly once, however many messages it takes."""

import asyncio
from dataclasses import dataclass

from deepboner.adapters.slack import blocks
from deepboner.adapters.slack.api import SlackApi, SlackRefused, slack_errors
from deepboner.adapters.slack.blocks import Json
from deepboner.bot.messages import File, Reply
from deepboner.bot.platform import Delayed
from deepboner.research.prose import Block

NO_PREVIEWS = {"unfurl_links": False, "unfurl_media": False}
_TOO_MUCH = {"msg_blocks_too_long", "msg_too_long", "invalid_blocks", "invalid_blocks_format"}
_SHARE_SECONDS = 2


@dataclass
class Delivery:
    """Each message carries the key and the number of pieces sent so far, from which a later try goes on."""

    api: SlackApi
    bot_user: str
    channel: str
    thread: str | None
    key: str
    since: str | None = None
    """Outside a thread, how far back an earlier try may lie."""
    first: str | None = None
    """The timestamp of the reply's first message, once there is one."""

    async def send(self, reply: Reply, *, again: bool) -> None:
        try:
            if reply.blocks or reply.buttons:
                await self._send_prose(reply, again)
            if reply.files and not (again and await self._has_files(reply.files)):
                await self._upload(reply.files)
        except Delayed as delay:
            # The next try has to look first if any try, this one included, got part of the way.
            delay.nothing_sent &= self.first is None and not again
            raise

    async def _send_prose(self, reply: Reply, again: bool) -> None:
        prose = blocks.pieces(reply.blocks)
        sent = await self._pieces_sent() if again else 0
        while sent < len(prose) or (self.first is None and reply.buttons):
            sent = await self._post_from(reply, prose, sent)

    async def _post_from(self, reply: Reply, prose: list[Block], start: int) -> int:
        """Post as much as Slack takes, and return where the next message starts."""
        run = blocks.first_message(prose[start:])
        while True:
            end = start + len(run)
            buttons = reply.buttons if end == len(prose) else []
            try:
                await self._post(blocks.message(run, buttons, card=reply.card and start == 0), end)
            except SlackRefused as refusal:
                if refusal.code not in _TOO_MUCH or not run:
                    raise
                if len(run) > 1:
                    run = run[: len(run) // 2]
                    continue
                await self._post(blocks.plain_message(run), end)
            return end

    async def _post(self, message: Json, pieces: int) -> None:
        metadata = {"event_type": "deepboner_reply", "event_payload": {"key": self.key, "pieces": pieces}}
        posted = await self.api.post(
            "chat.postMessage",
            channel=self.channel,
            thread_ts=self.thread,
            metadata=metadata,
            **NO_PREVIEWS,
            **message,
        )
        self.first = self.first or posted["ts"]

    async def _pieces_sent(self) -> int:
        sent = 0
        for message in await self._own_messages():
            mark = message.get("metadata", {}).get("event_payload", {})
            if mark.get("key") == self.key:
                self.first = self.first or message["ts"]
                sent = max(sent, int(mark["pieces"]))
        return sent

    async def _upload(self, files: list[File]) -> None:
        uploads = [{"filename": file.name, "title": file.name, "content": file.content} for file in files]
        with slack_errors():
            await self.api.client.files_upload_v2(
                file_uploads=uploads, channel=self.channel, thread_ts=self.thread
            )

    async def _has_files(self, files: list[File]) -> bool:
        """An upload takes no metadata. Replies go out in order, so it would be the bot's latest message."""
        wanted = {(file.name, len(file.content)) for file in files}
        # Slack shares a file some time after it has accepted it.
        for pause in (0, _SHARE_SECONDS):
            await asyncio.sleep(pause)
            latest = (await self._own_messages())[-1:]
            if wanted == {(f.get("name"), f.get("size")) for m in latest for f in m.get("files", [])}:
                return True
        return False

    async def _own_messages(self) -> list[Json]:
        where = {"channel": self.channel, "include_all_metadata": True}
        if self.thread:
            found = [
                m async for m in self.api.each("conversations.replies", "messages", ts=self.thread, **where)
            ]
        elif self.since:
            pages = self.api.each("conversations.history", "messages", oldest=self.since, **where)
            found = [message async for message in pages]
        else:
            found = (await self.api.get("conversations.history", limit=200, **where))["messages"]
        return sorted((m for m in found if m.get("user") == self.bot_user), key=lambda m: m["ts"])
