"""Testing the Slack app's set-up, with what to do about each fault."""

import json

from deepboner.adapters.slack.api import SlackApi, SlackRefused, slack_errors
from deepboner.adapters.slack.blocks import Json, layout
from deepboner.adapters.slack.manifest import scopes
from deepboner.bot.messages import Button
from deepboner.bot.platform import Check, Delayed, PlatformSetupError, Refused
from deepboner.research.prose import bold, bullet, code, heading, link, note, quote

_FIND_BOT_TOKEN = (
    "At https://api.slack.com/apps, open the app, then OAuth & Permissions, "
    "and copy the Bot User OAuth Token (xoxb-…)."
)
_FIND_APP_TOKEN = (
    "At https://api.slack.com/apps, open the app, then Basic Information, App-Level Tokens, "
    "and generate a token (xapp-…) with the connections:write scope. Socket Mode must be on."
)
_UNREACHABLE = "Check the network, and SLACK_API_URL if it is set."


async def identify(api: SlackApi) -> tuple[Json, set[str] | None]:
    """Who the bot is, and its scopes if Slack names them."""
    _check_form("SLACK_BOT_TOKEN", api.client.token, _FIND_BOT_TOKEN)
    try:
        with slack_errors():
            response = await api.client.auth_test()
    except SlackRefused as refusal:
        raise PlatformSetupError(
            f"Slack rejected SLACK_BOT_TOKEN ({refusal.code}). {_FIND_BOT_TOKEN}"
        ) from None
    except Delayed as delay:
        raise PlatformSetupError(f"{delay} {_UNREACHABLE}") from None
    if not isinstance(response.data, dict) or not response.get("bot_id"):
        raise PlatformSetupError(f"SLACK_BOT_TOKEN is not a bot's token. {_FIND_BOT_TOKEN}")
    granted = response.headers.get("x-oauth-scopes")
    return response.data, {scope.strip() for scope in granted.split(",")} if granted else None


async def socket_address(api: SlackApi, app_token: str) -> str:
    """Asked here first because the socket client retries a rejected token for ever."""
    _check_form("SLACK_APP_TOKEN", app_token, _FIND_APP_TOKEN)
    try:
        with slack_errors():
            return str((await api.client.apps_connections_open(app_token=app_token))["url"])
    except SlackRefused as refusal:
        raise PlatformSetupError(
            f"Slack rejected SLACK_APP_TOKEN ({refusal.code}). {_FIND_APP_TOKEN}"
        ) from None
    except Delayed as delay:
        raise PlatformSetupError(f"{delay} {_UNREACHABLE}") from None


def scope_check(granted: set[str] | None) -> Check:
    if granted is None:
        return Check("Slack scopes", True, "Not checked: Slack did not list them.")
    if missing := sorted(scopes() - granted):
        mend = "Add them under OAuth & Permissions and install the app again."
        return Check("Slack scopes", False, f"Missing {', '.join(missing)}. {mend}")
    return Check("Slack scopes", True, "All of the manifest's scopes are granted.")


async def run(api: SlackApi, app_token: str) -> list[Check]:
    found = []
    try:
        identity, granted = await identify(api)
        who = f"{identity.get('user', 'The bot')} in {identity.get('team', identity['team_id'])}."
        found += [Check("Slack bot token", True, who), scope_check(granted), await _layout_check(api)]
    except PlatformSetupError as error:
        found.append(Check("Slack bot token", False, str(error)))
    try:
        # The socket itself stays closed, since it would take messages away from a running `serve`.
        await socket_address(api, app_token)
        found.append(Check("Slack app token", True, "Socket Mode can connect."))
    except PlatformSetupError as error:
        found.append(Check("Slack app token", False, str(error)))
    return found


async def _layout_check(api: SlackApi) -> Check:
    """Slack's own verdict on every kind of block that the bot sends. Nothing is posted."""
    citation = link("PubMed", "https://pubmed.ncbi.nlm.nih.gov/")
    prose = [
        heading("Sample"),
        bullet(bold("CYP2D6*4"), citation),
        quote("p<0.05", code("x")),
        note(citation),
    ]
    sample = layout(prose, [Button(label="Stop", command="stop", session="sample")], card=True)
    try:
        await api.post("blocks.validate", blocks=json.dumps(sample))
    except (Refused, Delayed) as error:
        if isinstance(error, SlackRefused) and error.code == "invalid_blocks":
            return Check(
                "Slack layout", False, "Slack rejects it, so replies go as plain text. Upgrade DeepBoner."
            )
        return Check("Slack layout", True, f"Not checked: {error}")
    return Check("Slack layout", True, "Slack accepts the blocks that replies are made of.")


def _check_form(name: str, token: str | None, mend: str) -> None:
    if not token:
        raise PlatformSetupError(f"{name} is not set. {mend}")
    if not (token.isascii() and token.isprintable()):
        raise PlatformSetupError(f"{name} holds a character that no token has. {mend}")
