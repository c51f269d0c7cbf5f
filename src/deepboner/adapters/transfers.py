"""What both platforms' HTTP traffic has in common: broken connections and bounded downloads."""

from collections.abc import Iterator
from contextlib import contextmanager

import aiohttp

from deepboner.bot.platform import Delayed, Refused

DOWNLOAD_TIMEOUT = aiohttp.ClientTimeout(total=600, sock_connect=30, sock_read=60)


@contextmanager
def network_errors(platform: str) -> Iterator[None]:
    """Raise `Delayed` for a failed connection, without the address, which may hold a token or a file name."""
    try:
        yield
    except aiohttp.ClientConnectorError:
        raise Delayed(f"{platform} could not be reached.", nothing_sent=True) from None
    except (aiohttp.ClientError, OSError) as error:
        raise Delayed(f"The connection to {platform} broke ({type(error).__name__}).") from None


def check_size(size: int, max_bytes: int) -> None:
    if size > max_bytes:
        raise Refused(f"That file is larger than the {max_bytes / 2**20:.3g} MB that I can take.")


async def read_file(response: aiohttp.ClientResponse, max_bytes: int) -> bytes:
    """The body, counted as it arrives, because the size that came with the message is only a claim."""
    if response.status == 429 or response.status >= 500:
        raise Delayed(f"The file server answered {response.status}.", nothing_sent=True)
    if response.status != 200:
        raise Refused("That file is no longer available. Please attach it again.")
    content = bytearray()
    async for chunk in response.content.iter_chunked(2**16):
        content += chunk
        check_size(len(content), max_bytes)
    return bytes(content)
