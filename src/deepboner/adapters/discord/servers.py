"""Which servers the bot serves, and who belongs to them."""

import time

import discord

from deepboner.adapters.discord.errors import DiscordRefused, discord_errors

_MEMBERSHIP_SECONDS = 600
_ABSENCE_SECONDS = 60
_MOST_REMEMBERED = 10_000


async def find_member(guild: discord.Guild, user: int) -> discord.Member | None:
    try:
        with discord_errors():
            return await guild.fetch_member(user)
    except DiscordRefused as refusal:
        if refusal.status == 401:
            raise
        return None


def owners(application: discord.AppInfo) -> set[int]:
    if application.team is None:
        return {application.owner.id}
    accepted = discord.TeamMembershipState.accepted
    return {member.id for member in application.team.members if member.membership_state == accepted}


class Servers:
    """Anyone can add a public bot to a server of their own, so being in one proves nothing."""

    def __init__(self, listed: frozenset[int], owners: set[int]) -> None:
        self._listed = listed
        self.owners = owners
        self._served: dict[int, bool] = {}
        self._people: dict[int, tuple[bool, float]] = {}

    async def serves(self, guild: discord.Guild) -> bool:
        if self._listed:
            return guild.id in self._listed
        if guild.id not in self._served:
            await self.review(guild)
        return self._served[guild.id]

    async def review(self, guild: discord.Guild) -> None:
        if not self._listed:
            self._served[guild.id] = guild.owner_id in self.owners or await self._has_owner(guild)

    async def is_outsider(self, user: int, guild: discord.Guild | None, guilds: list[discord.Guild]) -> bool:
        """`guild` is where they wrote. In a DM, membership of any served one of `guilds` is enough."""
        if guild is not None:
            if served := await self.serves(guild):
                self._remember(user, True)
            return not served
        belongs, until = self._people.get(user, (False, 0.0))
        if time.monotonic() >= until:
            belongs = await self._belongs(user, guilds)
            self._remember(user, belongs)
        return not belongs

    async def _has_owner(self, guild: discord.Guild) -> bool:
        for owner in self.owners:
            if await find_member(guild, owner):
                return True
        return False

    async def _belongs(self, user: int, guilds: list[discord.Guild]) -> bool:
        for guild in guilds:
            if await self.serves(guild) and await find_member(guild, user):
                return True
        return user in self.owners

    def _remember(self, user: int, belongs: bool) -> None:
        if len(self._people) >= _MOST_REMEMBERED:
            self._people.clear()
        self._people[user] = (
            belongs,
            time.monotonic() + (_MEMBERSHIP_SECONDS if belongs else _ABSENCE_SECONDS),
        )
