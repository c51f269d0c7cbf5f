"""Two servers and their people, as Discord describes them."""

import zlib

from deepboner.adapters.discord.invite import PERMISSIONS
from tests.standins.chat import BOT, CHANNELS

BOT_USER, BOT_ROLE, OTHER_ROLE = "900000000000000001", "900000000000000002", "900000000000000003"
LAB, ELSEWHERE = "800000000000000001", "800000000000000002"
TOKEN = "OTAwMDAwMDAwMDAwMDAwMDAx.stand.in"
ALL_NEEDED = sum(PERMISSIONS.values())
_VIEW = PERMISSIONS["View Channel"]
_DENIED = {"private": ALL_NEEDED, "lobby": PERMISSIONS["Create Public Threads"]}
_JOINED = "2026-01-01T00:00:00+00:00"


class Servers:
    def __init__(self):
        self.names = {BOT_USER: BOT}
        """People and channels by id."""
        self.granted = ALL_NEEDED
        """The permissions of the bot's role."""
        for channel in CHANNELS:
            self.channel_id(channel)

    def user_id(self, name):
        return BOT_USER if name == BOT else self._id(10**17, name)

    def channel_id(self, name):
        return self._id(2 * 10**17, name)

    def guild_of(self, channel):
        return None if channel.startswith("@") else ELSEWHERE if channel == "shared" else LAB

    def permissions(self, channel):
        return self.granted & ~_DENIED.get(channel, 0)

    def belongs(self, name, guild):
        return name == BOT or (name == "stranger") == (guild == ELSEWHERE)

    def user(self, name):
        return {
            "id": self.user_id(name),
            "username": name,
            "discriminator": "0",
            "avatar": None,
            "bot": name == BOT,
        }

    def member(self, name):
        roles = [BOT_ROLE] if name == BOT else [OTHER_ROLE] if name == "admin" else []
        return {"user": self.user(name), "roles": roles, "joined_at": _JOINED, "flags": 0}

    def channel(self, name):
        if name.startswith("@"):
            return {"id": self.channel_id(name), "type": 1, "recipients": [self.user(name[1:])]}
        overwrites = [{"id": BOT_USER, "type": 1, "allow": "0", "deny": str(_DENIED.get(name, 0))}]
        if name == "team":
            overwrites = [{"id": LAB, "type": 0, "allow": "0", "deny": str(_VIEW)}] + [
                {"id": self.user_id(who), "type": 1, "allow": str(_VIEW), "deny": "0"}
                for who in ("alice", "bob", BOT)
            ]
        where = {"id": self.channel_id(name), "guild_id": self.guild_of(name)}
        return where | {"type": 0, "name": name, "position": 0, "permission_overwrites": overwrites}

    def thread(self, thread, name):
        return {
            "id": thread.id,
            "guild_id": self.guild_of(thread.channel),
            "parent_id": self.channel_id(thread.channel),
            "owner_id": BOT_USER,
            "name": name,
            "type": 11,
            "message_count": 0,
            "member_count": 1,
            "thread_metadata": {
                "archived": False,
                "auto_archive_duration": 1440,
                "archive_timestamp": _JOINED,
            },
        }

    def guild(self, identifier):
        reading = _VIEW | PERMISSIONS["Read Message History"]
        return {
            "id": identifier,
            "name": "Lab" if identifier == LAB else "Elsewhere",
            "owner_id": self.user_id("founder" if identifier == LAB else "stranger"),
            "unavailable": False,
            "member_count": 5,
            "roles": [
                {"id": identifier, "name": "@everyone", "permissions": str(reading)},
                {"id": BOT_ROLE, "name": BOT, "permissions": str(self.granted), "tags": {"bot_id": BOT_USER}},
                {"id": OTHER_ROLE, "name": "Managers", "permissions": str(1 << 5)},
            ],
            "channels": [self.channel(name) for name in CHANNELS if self.guild_of(name) == identifier],
            "members": [self.member(BOT)],
        }

    def _id(self, start, name):
        identifier = str(start + zlib.crc32(name.encode()))
        self.names[identifier] = name
        return identifier
