"""Who and what is in the workspace, kept at hand so that an acknowledgement need not wait for Slack."""

import asyncio
import logging
from contextlib import suppress

from deepboner.adapters.slack.api import SlackApi
from deepboner.adapters.slack.blocks import Json
from deepboner.bot.messages import Person, Place
from deepboner.bot.platform import Delayed, Refused

logger = logging.getLogger(__name__)

_LOAD_SECONDS = 3
_NAME_SECONDS = 0.04


class Workspace:
    def __init__(self, api: SlackApi, identity: Json) -> None:
        self._api = api
        self.team: str = identity["team_id"]
        self.enterprise: str | None = identity.get("enterprise_id")
        self.bot_user: str = identity["user_id"]
        self.bot: str = identity["bot_id"]
        self.url: str | None = identity.get("url")
        self._shared: dict[str, bool] = {}
        self._names: dict[str, str] = {}
        self._lookups: dict[str, asyncio.Task[None]] = {}

    async def load(self) -> None:
        """Learn as much as a few seconds allow. The rest is looked up when it is first needed."""
        with suppress(TimeoutError):
            async with asyncio.timeout(_LOAD_SECONDS):
                await asyncio.gather(self._load_channels(), self._load_names())

    def close(self) -> None:
        for lookup in list(self._lookups.values()):
            lookup.cancel()

    def note_sharing(self, channel: str, shared: bool | None) -> None:
        """Every event from a shared channel says that it is one, so None means that it is not, or no news."""
        self._shared[channel] = self._shared.get(channel, False) if shared is None else shared

    def place(self, channel: str, thread: str | None = None) -> Place:
        direct = channel.startswith("D")
        shared = self._shared.get(channel, not direct)
        return Place(
            platform="slack",
            space=self.team,
            channel=channel,
            thread=thread,
            direct=direct,
            shared_outside=shared,
        )

    async def learn_channel(self, channel: str) -> None:
        if channel not in self._shared and not channel.startswith("D"):
            with suppress(Refused, Delayed):
                self._note_channel((await self._api.get("conversations.info", channel=channel))["channel"])

    async def person(self, user: str, team: str | None, place: Place) -> Person:
        """`team` is the sender's own, which Slack leaves out of some messages."""
        if team in (None, ""):
            outsider = place.shared_outside
        elif team in (self.team, self.enterprise):
            outsider = False
        else:
            # The workspaces of one Enterprise Grid are one organisation.
            outsider = place.shared_outside or not self.enterprise
        return Person(id=user, name=await self._name(user), outsider=outsider)

    def known_name(self, user: str) -> str:
        return self._names.get(user, user)

    async def is_admin(self, user: str) -> bool:
        member = await self._member(user)
        return self._is_colleague(member) and bool(member.get("is_admin") or member.get("is_owner"))

    async def can_read(self, channel: str, person: Person) -> bool:
        if channel.startswith("D"):
            own = await self._api.post("conversations.open", users=person.id)
            return bool(own["channel"]["id"] == channel)
        details = (await self._api.get("conversations.info", channel=channel))["channel"]
        is_public = details.get("is_private") is False and not details.get("is_mpim")
        if is_public and self._is_colleague(await self._member(person.id)):
            return True
        members = self._api.each("conversations.members", "members", channel=channel)
        return person.id in [member async for member in members]

    def _is_colleague(self, member: Json) -> bool:
        is_guest = member.get("is_restricted") or member.get("is_ultra_restricted")
        return member.get("team_id") == self.team and not is_guest and not member.get("deleted")

    async def _member(self, user: str) -> Json:
        member: Json = (await self._api.get("users.info", user=user))["user"]
        self._note_member(member)
        return member

    async def _name(self, user: str) -> str:
        if user not in self._names:
            if user not in self._lookups:
                self._lookups[user] = asyncio.create_task(self._look_up(user))
            await asyncio.wait([self._lookups[user]], timeout=_NAME_SECONDS)
        return self.known_name(user)

    async def _look_up(self, user: str) -> None:
        try:
            await self._member(user)
        except Refused:
            self._names[user] = user
        except Delayed as error:
            logger.debug("A name could not be looked up: %s", error)
        finally:
            del self._lookups[user]

    async def _load_channels(self) -> None:
        with suppress(Refused, Delayed):
            kinds = "public_channel,private_channel,mpim"
            async for channel in self._api.each("users.conversations", "channels", types=kinds):
                self._note_channel(channel)

    async def _load_names(self) -> None:
        with suppress(Refused, Delayed):
            async for member in self._api.each("users.list", "members"):
                self._note_member(member)

    def _note_channel(self, channel: Json) -> None:
        self._shared[channel["id"]] = bool(
            channel.get("is_ext_shared") or channel.get("is_pending_ext_shared")
        )

    def _note_member(self, member: Json) -> None:
        shown = member.get("profile", {}).get("display_name") or member.get("real_name") or member.get("name")
        self._names[member["id"]] = shown or member["id"]
