"""Slack's Web API, with every failure turned into `Refused` or `Delayed`."""

import logging
from collections.abc import AsyncIterator, Iterator
from contextlib import contextmanager
from typing import Any

import aiohttp
from slack_sdk.errors import SlackApiError, SlackRequestError
from slack_sdk.web.async_client import AsyncWebClient
from slack_sdk.web.async_slack_response import AsyncSlackResponse

from deepboner.adapters.slack.blocks import Json
from deepboner.adapters.transfers import network_errors
from deepboner.bot.platform import Delayed, Refused

_PASSING = {
    "internal_error",
    "fatal_error",
    "service_unavailable",
    "request_timeout",
    "team_added_to_org",
    "org_login_required",
}
_NOT_A_MEMBER = "I am not in this channel. Invite me with /invite @DeepBoner, or send me a direct message."
_BAD_TOKEN = "Slack no longer accepts my token. Whoever runs DeepBoner has to install the app again."
_THREAD_GONE = "That thread has been deleted."
_REASONS = {
    "not_in_channel": _NOT_A_MEMBER,
    "channel_not_found": _NOT_A_MEMBER,
    "method_not_supported_for_channel_type": _NOT_A_MEMBER,
    "is_archived": "This channel is archived, so I cannot post in it.",
    "restricted_action": "This workspace does not let me post here. Try another channel or a direct message.",
    "restricted_action_read_only_channel": "This channel is read-only. Try another or a direct message.",
    "restricted_action_non_threadable_channel": "This channel allows no threads. Try another one.",
    "restricted_action_thread_locked": "That thread is locked.",
    "thread_not_found": _THREAD_GONE,
    "cannot_reply_to_message": _THREAD_GONE,
    "messages_tab_disabled": "My direct messages are off. Turn on Messages Tab under the app's App Home.",
    "invalid_auth": _BAD_TOKEN,
    "token_revoked": _BAD_TOKEN,
    "token_expired": _BAD_TOKEN,
    "account_inactive": _BAD_TOKEN,
    "file_uploads_disabled": "This workspace does not allow file uploads.",
    "file_type_not_allowed": "This workspace does not allow that type of file.",
    "file_upload_size_restricted": "The file is larger than this workspace allows.",
    "storage_limit_reached": "This workspace has no room for more files.",
    "file_not_found": "That file is no longer available. Please attach it again.",
}


class SlackRefused(Refused):
    def __init__(self, code: str, needed: str | None = None) -> None:
        if code == "missing_scope":
            super().__init__(f"The Slack app lacks the {needed} scope. Add it and install the app again.")
        else:
            super().__init__(_REASONS.get(code, f"Slack refused ({code})."))
        self.code = code


def library_logger() -> logging.Logger:
    """Below this level Slack's libraries log whole messages, whatever they say of a patient."""
    logger = logging.getLogger("slack_sdk")
    logger.setLevel(logging.ERROR)
    return logger


@contextmanager
def slack_errors() -> Iterator[None]:
    try:
        with network_errors("Slack"):
            yield
    except SlackApiError as error:
        raise _translate(error.response) from None
    except SlackRequestError:
        raise Delayed("Slack's file server did not take the upload.", nothing_sent=True) from None


def _translate(response: object) -> Refused | Delayed:
    if not isinstance(response, AsyncSlackResponse):
        return Delayed("Slack's answer could not be read.")
    body = response.data if isinstance(response.data, dict) else {}
    code = body.get("error")
    if response.status_code == 429 or code in ("ratelimited", "rate_limited"):
        wait = str(response.headers.get("Retry-After", ""))
        return Delayed(
            "Slack's rate limit.", retry_after=int(wait) if wait.isdigit() else 5, nothing_sent=True
        )
    if response.status_code >= 500 or not code or code in _PASSING:
        return Delayed(f"Slack failed ({code or response.status_code}).")
    return SlackRefused(code, body.get("needed"))


class SlackApi:
    def __init__(self, url: str, token: str | None) -> None:
        self.http = aiohttp.ClientSession(timeout=aiohttp.ClientTimeout(total=60, sock_connect=10))
        self.url = url.rstrip("/") + "/"
        self.client = self.new_client(token)

    def new_client(self, token: str | None) -> AsyncWebClient:
        # The default retry handler posts a second time when a connection drops before the answer.
        return AsyncWebClient(token, self.url, session=self.http, retry_handlers=[], logger=library_logger())

    async def get(self, method: str, **arguments: Any) -> Json:
        with slack_errors():
            return _body(await self.client.api_call(method, http_verb="GET", params=arguments))

    async def post(self, method: str, **arguments: Any) -> Json:
        given = {name: value for name, value in arguments.items() if value is not None}
        with slack_errors():
            return _body(await self.client.api_call(method, json=given))

    async def each(self, method: str, field: str, **arguments: Any) -> AsyncIterator[Any]:
        """Every item of a paged list."""
        cursor = None
        while True:
            page = await self.get(method, limit=200, cursor=cursor, **arguments)
            for item in page.get(field, []):
                yield item
            if not (cursor := page.get("response_metadata", {}).get("next_cursor")):
                return

    async def respond(self, response_url: str, body: Json) -> None:
        with slack_errors():
            async with self.http.post(response_url, json=body, proxy=self.client.proxy) as response:
                status = response.status
        if status == 429 or status >= 500:
            raise Delayed(f"Slack failed ({status}).", nothing_sent=status == 429)
        if status != 200:
            raise SlackRefused("expired_url")


def _body(response: AsyncSlackResponse) -> Json:
    if not isinstance(response.data, dict):
        raise Delayed("Slack's answer could not be read.")
    return response.data
