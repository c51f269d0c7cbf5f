"""The Bolt app, which hands Slack's traffic to the desk."""

import logging
import re

from slack_bolt.async_app import AsyncAck, AsyncApp
from slack_bolt.authorization import AuthorizeResult

from deepboner.adapters.slack import blocks, incoming
from deepboner.adapters.slack.api import SlackApi, library_logger
from deepboner.adapters.slack.blocks import Json
from deepboner.adapters.slack.workspace import Workspace
from deepboner.bot.platform import Delayed, Desk, Refused

logger = logging.getLogger(__name__)

_ANY = re.compile("")


class Listeners:
    def __init__(self, api: SlackApi, workspace: Workspace, desk: Desk) -> None:
        self._api = api
        self._workspace = workspace
        self._desk = desk

    def app(self) -> AsyncApp:
        async def authorize() -> AuthorizeResult:
            """Bolt's own would call Slack before the first acknowledgement."""
            return AuthorizeResult(
                enterprise_id=self._workspace.enterprise,
                team_id=self._workspace.team,
                bot_user_id=self._workspace.bot_user,
                bot_id=self._workspace.bot,
                bot_token=self._api.client.token,
            )

        # Listeners run before the acknowledgement, so Slack sends again whatever was not stored.
        app = AsyncApp(
            # Bolt sets the level of the logger that has this name.
            name=library_logger().name,
            client=self._api.new_client(None),
            authorize=authorize,
            process_before_response=True,
            request_verification_enabled=False,
            logger=library_logger(),
        )
        app.event("message")(self._on_message)
        app.event("app_mention")(self._on_message)
        app.event("channel_shared")(self._on_shared)
        app.event("app_home_opened")(self._on_home)
        # Slack sends an unacknowledged event three more times.
        app.event(_ANY)(self._acknowledge)
        app.command(_ANY)(self._on_command)
        app.action(re.compile(r"^command-\d+$"))(self._on_button)
        return app

    async def _acknowledge(self, ack: AsyncAck) -> None:
        await ack()

    async def _on_message(self, body: Json) -> None:
        if message := await incoming.from_event(body, self._workspace, self._api):
            await self._desk.receive(message)

    async def _on_command(self, ack: AsyncAck, command: Json) -> None:
        await self._desk.receive(await incoming.from_command(command, self._workspace))
        await ack()

    async def _on_button(self, ack: AsyncAck, body: Json) -> None:
        await self._desk.receive(await incoming.from_button(body, self._workspace))
        await ack()

    async def _on_shared(self, event: Json) -> None:
        self._workspace.note_sharing(event["channel"], True)

    async def _on_home(self, event: Json) -> None:
        if event.get("tab") != "home":
            return
        workspace = self._workspace
        # Only members of the workspace can open an app's page.
        person = await workspace.person(event["user"], workspace.team, workspace.place(event["channel"]))
        try:
            history = await self._desk.history("slack", workspace.team, person)
            page = blocks.layout(blocks.first_message(blocks.pieces(history.blocks)), [], card=True)
            await self._api.post("views.publish", user_id=person.id, view={"type": "home", "blocks": page})
        except (Refused, Delayed) as error:
            logger.warning("Slack's App Home was not updated: %s", error)
