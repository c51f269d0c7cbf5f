"""The permissions that the bot needs, and the link that grants them."""

import base64
from urllib.parse import urlencode

PERMISSIONS = {
    "View Channel": 1 << 10,
    "Send Messages": 1 << 11,
    "Embed Links": 1 << 14,
    "Attach Files": 1 << 15,
    "Read Message History": 1 << 16,
    "Create Public Threads": 1 << 35,
    "Send Messages in Threads": 1 << 38,
}
_ADMINISTRATOR = 1 << 3


def missing_permissions(granted: int) -> list[str]:
    return (
        [] if granted & _ADMINISTRATOR else [name for name, bit in PERMISSIONS.items() if not granted & bit]
    )


def invite_link(application_id: int) -> str:
    query = {
        "client_id": application_id,
        "scope": "bot applications.commands",
        "permissions": sum(PERMISSIONS.values()),
        "integration_type": 0,
    }
    return f"https://discord.com/oauth2/authorize?{urlencode(query)}"


def application_id(token: str) -> int | None:
    """A bot's token begins with its id."""
    try:
        return int(base64.urlsafe_b64decode(token.partition(".")[0] + "=="))
    except ValueError:
        return None
