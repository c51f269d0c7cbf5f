"""A document as a PDF or a picture."""

import subprocess
import sys
import threading

from deepboner.research.report.document import Document

_AT_ONCE = threading.BoundedSemaphore(2)
_LONGEST_SECONDS = 120


class TypesettingError(Exception):
    """The document could not be typeset. Its Markdown is unaffected."""


def pdf(document: Document) -> bytes:
    return _typeset(document, "pdf")


def png(document: Document) -> bytes:
    """A short document as one picture, as wide as a phone can show."""
    return _typeset(document, "png")


def _typeset(document: Document, format: str) -> bytes:
    # Typst keeps its last layouts, hundreds of megabytes of them, for as long as its process lives.
    command = [sys.executable, "-P", "-m", "deepboner.research.report.typesetter", format]
    content = document.model_dump_json().encode()
    try:
        with _AT_ONCE:
            run = subprocess.run(command, input=content, capture_output=True, timeout=_LONGEST_SECONDS)
    except subprocess.TimeoutExpired as error:
        raise TypesettingError(f"Typesetting took over {_LONGEST_SECONDS} seconds.") from error
    if run.returncode:
        reason = run.stderr.decode(errors="replace").strip().rpartition("\n")[2]
        raise TypesettingError(f"Typesetting failed: {reason or f'exit status {run.returncode}'}")
    return run.stdout
