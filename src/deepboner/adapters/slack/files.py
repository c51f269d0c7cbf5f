"""Fetching what people attach in Slack."""

from yarl import URL

from deepboner.adapters.slack.api import SlackApi
from deepboner.adapters.transfers import DOWNLOAD_TIMEOUT, check_size, network_errors, read_file
from deepboner.bot.messages import Upload
from deepboner.bot.platform import Refused

_FILE_HOSTS = {"files.slack.com", "files-origin.slack.com", "files.slack-gov.com"}
_SIGN_IN = (
    "Slack sent its sign-in page in place of that file. "
    "The app needs the files:read scope: add it and install the app again."
)


def may_receive_token(url: URL, api_url: str) -> bool:
    """Slack's own file hosts, and the proxy that already gets the token with every call."""
    api = URL(api_url)
    is_slack = url.scheme == "https" and url.host in _FILE_HOSTS and url.port == 443
    return is_slack or (url.scheme, url.host, url.port) == (api.scheme, api.host, api.port)


async def download(api: SlackApi, upload: Upload, max_bytes: int) -> bytes:
    check_size(upload.size, max_bytes)
    url = await _address(api, upload)
    if not may_receive_token(url, api.url):
        raise Refused("That file is kept outside Slack. Please upload the file itself.")
    headers = {"Authorization": f"Bearer {api.client.token}"}
    for _ in range(3):
        with network_errors("Slack"):
            async with api.http.get(
                url, headers=headers, allow_redirects=False, proxy=api.client.proxy, timeout=DOWNLOAD_TIMEOUT
            ) as response:
                if response.status in (401, 403):
                    break
                if "Location" not in response.headers:
                    return _unless_sign_in_page(await read_file(response, max_bytes), upload)
                url = url.join(URL(response.headers["Location"]))
        if not may_receive_token(url, api.url):
            break
    raise Refused(_SIGN_IN)


async def _address(api: SlackApi, upload: Upload) -> URL:
    if "/" in upload.location:
        return URL(upload.location)
    file = (await api.get("files.info", file=upload.location))["file"]
    if address := file.get("url_private_download") or file.get("url_private"):
        return URL(address)
    raise Refused("Slack does not let me open that file. Please attach it again.")


def _unless_sign_in_page(content: bytes, upload: Upload) -> bytes:
    is_page = content[:200].lstrip().lower().startswith((b"<!doctype html", b"<html"))
    if is_page and len(content) != upload.size:
        raise Refused(_SIGN_IN)
    return content
