"""Settings for Slack and Discord. Each field is its environment variable in lower case."""

import re

from pydantic import BaseModel, SecretStr, field_validator


class ChatOptions(BaseModel):
    slack_bot_token: SecretStr | None = None
    slack_app_token: SecretStr | None = None
    slack_api_url: str = "https://slack.com/api/"
    discord_token: SecretStr | None = None
    discord_api_url: str = "https://discord.com/api/v10"
    discord_gateway_url: str = "wss://gateway.discord.gg/"
    discord_guild_ids: str = ""
    """The servers to serve. Empty: those that the application's owner or team belongs to."""

    @field_validator("slack_bot_token", "slack_app_token", "discord_token", mode="before")
    @classmethod
    def _blank_is_unset(cls, token: object) -> object:
        return (token.strip() or None) if isinstance(token, str) else token

    @field_validator("discord_guild_ids")
    @classmethod
    def _only_ids(cls, ids: str) -> str:
        if not re.fullmatch(r"[0-9,;\s]*", ids):
            raise ValueError(
                "give numeric server ids separated by commas (right-click a server, Copy Server ID)"
            )
        return ids

    @property
    def guild_ids(self) -> frozenset[int]:
        return frozenset(map(int, re.findall(r"[0-9]+", self.discord_guild_ids)))
