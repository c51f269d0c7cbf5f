"""A patient's files, held in memory until they are read. Their names are neither kept nor repeated."""

import asyncio
import re
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from weakref import WeakKeyDictionary

from deepboner.bot.messages import Reply, Upload
from deepboner.bot.platform import Refused
from deepboner.bot.running.patience import patiently
from deepboner.bot.turn import Turn
from deepboner.research.genetics.errors import CaseError
from deepboner.research.prose import note

MOST_BYTES = 200_000_000
_MOST_FILES = 10
_LARGE = 2_000_000
_DOWNLOAD_SECONDS = 600
_PATIENT_FILE = re.compile(r"\.(?:g?vcf(?:\.b?gz)?|bcf|ped|fam)$|phenopacket", re.IGNORECASE)

_reading_large: WeakKeyDictionary[asyncio.AbstractEventLoop, asyncio.Lock] = WeakKeyDictionary()


def is_patient_file(upload: Upload) -> bool:
    return bool(_PATIENT_FILE.search(upload.name))


def check_uploads(turn: Turn) -> None:
    """Raise `CaseError` for what can be refused without a download."""
    uploads = turn.message.uploads
    if uploads and turn.message.place.shared_outside:
        raise CaseError(
            "People from another organisation can read this channel, so I do not open patient files here. "
            "Consider deleting that message, and send me the files in a DM."
        )
    if len(uploads) > _MOST_FILES:
        raise CaseError(f"A case takes at most {_MOST_FILES} files at a time.")
    if (size := _size(turn)) > MOST_BYTES:
        raise CaseError(
            f"That is {size / 10**6:,.0f} MB, and I take up to {MOST_BYTES // 10**6} MB in a message. "
            "Compress the VCF with gzip, keep only the coding regions, or use the command deepboner genes."
        )


def are_large(turn: Turn) -> bool:
    return _size(turn) > _LARGE


@asynccontextmanager
async def downloaded(turn: Turn) -> AsyncIterator[list[tuple[str, bytes]]]:
    """Large files are taken one message at a time, which bounds memory and leaves threads for other work."""
    async with AsyncExitStack() as stack:
        if are_large(turn):
            wait = note("Reading the files, which can take a few minutes. Please wait for the result.")
            await turn.say_now("reading", Reply(blocks=[wait]))
            await stack.enter_async_context(
                _reading_large.setdefault(asyncio.get_running_loop(), asyncio.Lock())
            )
        yield [(upload.name, await _download(turn, upload)) for upload in turn.message.uploads]


async def _download(turn: Turn, upload: Upload) -> bytes:
    # The size is the platform's claim, so a file may not run far beyond it.
    most = min(upload.size + _LARGE, MOST_BYTES)
    try:
        async with asyncio.timeout(_DOWNLOAD_SECONDS):
            return await patiently(lambda _: turn.platform.download(upload, max_bytes=most), again=False)
    except Refused as refusal:
        raise CaseError(str(refusal).replace(upload.name, "that file")) from None
    except TimeoutError:
        raise CaseError("I could not download that file in ten minutes. Please attach it again.") from None


def _size(turn: Turn) -> int:
    return sum(upload.size for upload in turn.message.uploads)
