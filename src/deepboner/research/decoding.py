"""The text of a file that someone saved, in whatever encoding their program chose."""

from charset_normalizer import from_bytes

# Left to choose among every code page, the detector misreads short Western European files.
_ENCODINGS = ["utf_8", "utf_16", "cp1252"]


def decode(content: bytes) -> str:
    """Return an empty string for content that is not text."""
    return str(from_bytes(content, cp_isolation=_ENCODINGS, threshold=1.0).best() or "")
