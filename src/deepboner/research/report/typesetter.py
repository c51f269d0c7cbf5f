"""A program that reads a document's JSON and writes it typeset, offline. The text is never read as markup."""

import re
import sys
from pathlib import Path

import typst

# Typst's own fonts cover Latin, Greek, Cyrillic and symbols. Only other scripts borrow the system's.
_OTHER_SCRIPTS = re.compile("[\u0530-\u1cff\u2e80-\ud7ff]")
_PIXELS_PER_INCH = 240


def main(format: str) -> None:
    content = sys.stdin.buffer.read().decode()
    output = typst.compile(
        Path(__file__).with_name("document.typ").read_bytes(),
        format="png" if format == "png" else "pdf",
        ppi=_PIXELS_PER_INCH,
        sys_inputs={"document": content, "format": format},
        ignore_system_fonts=not _OTHER_SCRIPTS.search(content),
    )
    assert isinstance(output, bytes), "a picture has one page, as tall as it needs"
    sys.stdout.buffer.write(output)


if __name__ == "__main__":
    main(sys.argv[1])
