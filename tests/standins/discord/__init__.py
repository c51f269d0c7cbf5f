"""A loopback Discord: the REST API and the gateway."""

from tests.standins.discord.gateway import DiscordStandIn

__all__ = ["DiscordStandIn"]
