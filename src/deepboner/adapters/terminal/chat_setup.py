"""`deepboner slack-manifest` and `deepboner discord-invite`."""

from typing import Annotated

import typer


def slack_manifest() -> None:
    """Print the manifest from which to create the Slack app."""
    from deepboner.adapters.slack.manifest import manifest

    typer.echo(manifest(), nl=False)


def discord_invite(
    application: Annotated[
        int | None, typer.Argument(metavar="[APPLICATION_ID]", help="Default: the one in DISCORD_TOKEN.")
    ] = None,
) -> None:
    """Print the link that adds the bot to a Discord server."""
    from deepboner.adapters.discord.invite import application_id, invite_link

    if application is None and (token := _discord_token()):
        application = application_id(token)
    if application is None:
        raise typer.BadParameter(
            "Set DISCORD_TOKEN to the bot's token, or give the Application ID from the developer portal."
        )
    typer.echo(invite_link(application))


def _discord_token() -> str | None:
    from deepboner.bot.settings import SettingsError, load_settings

    try:
        token = load_settings().discord_token
    except SettingsError as error:
        raise typer.BadParameter(str(error)) from None
    return token.get_secret_value() if token else None
