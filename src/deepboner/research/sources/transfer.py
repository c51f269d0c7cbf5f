"""One HTTP exchange, bounded in time and memory."""

import asyncio
import logging
import ssl
import time
import zlib
from contextvars import ContextVar
from email.utils import mktime_tz, parsedate_tz
from importlib.metadata import version

import httpx

from deepboner.research.sources.failure import OutageError, SourceError

MAX_BYTES = 32 * 2**20
# Parsed, a body of nothing but empty elements would take thirty times its size.
MAX_NODES = 2_000_000

_transferring = ContextVar("transferring", default=False)


def new_client(*, tls_1_2: bool = False) -> httpx.AsyncClient:
    logging.getLogger("httpx").addFilter(_is_not_a_transfer)
    context = httpx.create_ssl_context()
    if tls_1_2:
        context.maximum_version = ssl.TLSVersion.TLSv1_2
    return httpx.AsyncClient(verify=context, headers={"User-Agent": f"deepboner/{version('deepboner')}"})


def _is_not_a_transfer(record: logging.LogRecord) -> bool:
    """httpx logs every address, and ours hold the terms of a question."""
    return not _transferring.get()


async def transfer(
    client: httpx.AsyncClient, request: httpx.Request, *, silence: float
) -> tuple[httpx.Response, bytes]:
    """Redirects are not followed: they would take a key to a host that nobody chose."""
    request.headers["Accept-Encoding"] = "gzip"
    request.extensions["timeout"] = httpx.Timeout(silence, pool=None).as_dict()
    token = _transferring.set(True)
    try:
        async with asyncio.timeout(3 * silence):
            response = await client.send(request, stream=True, follow_redirects=False)
            try:
                return response, await _body(response)
            finally:
                await response.aclose()
    except TimeoutError:
        raise OutageError(f"the answer did not end within {3 * silence:g} s", retries=0) from None
    except httpx.TimeoutException:
        raise OutageError(f"no answer within {silence:g} s", retries=1) from None
    except (httpx.ConnectError, httpx.ProxyError):
        raise OutageError("could not connect") from None
    except (httpx.RequestError, ssl.SSLError, zlib.error):
        raise OutageError("the answer broke off") from None
    finally:
        _transferring.reset(token)


async def _body(response: httpx.Response) -> bytes:
    # httpx would inflate each chunk whole, and a small chunk can hold a very large one.
    gzip = response.headers.get("Content-Encoding", "").lower() == "gzip"
    inflater = zlib.decompressobj(zlib.MAX_WBITS | 16) if gzip else None
    chunks, received, size, nodes = [], 0, 0, 0
    async for raw in response.aiter_raw():
        chunk = inflater.decompress(raw, MAX_BYTES + 1 - size) if inflater else raw
        received += len(raw)
        size += len(chunk)
        nodes += sum(map(chunk.count, b"<{[,="))
        if max(received, size) > MAX_BYTES or nodes > MAX_NODES:
            raise SourceError("the answer is too large, and was refused")
        chunks.append(chunk)
    return b"".join(chunks)


def check_status(response: httpx.Response) -> None:
    status = response.status_code
    if status == 429:
        raise OutageError("too many requests (HTTP 429)", wait=_retry_after(response) or 1)
    if status >= 500 or status == 408:
        raise OutageError(f"server error (HTTP {status})", wait=_retry_after(response))
    if status in (401, 403):
        raise SourceError(f"access was refused (HTTP {status})", status=status)
    if response.is_redirect:
        raise SourceError(f"it has moved to another address (HTTP {status})", status=status)
    if status != 200:
        raise SourceError(f"the request was refused (HTTP {status})", status=status)


def _retry_after(response: httpx.Response) -> float | None:
    value = response.headers.get("Retry-After", "")[:40]
    try:
        date = parsedate_tz(value)
        return max(0, mktime_tz(date) - time.time() if date else float(value))
    except (ValueError, OverflowError):
        return None
