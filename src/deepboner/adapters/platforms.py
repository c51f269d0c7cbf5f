"""The chat platforms that have a token."""

from deepboner.bot.chat_options import ChatOptions
from deepboner.bot.platform import Platform


def chat_platforms(options: ChatOptions) -> list[Platform]:
    """Each library takes about a second to import, so only those in use are."""
    platforms: list[Platform] = []
    if options.slack_bot_token or options.slack_app_token:
        from deepboner.adapters.slack.platform import SlackPlatform

        platforms.append(SlackPlatform(options))
    if options.discord_token:
        from deepboner.adapters.discord.platform import DiscordPlatform

        platforms.append(DiscordPlatform(options))
    return platforms
