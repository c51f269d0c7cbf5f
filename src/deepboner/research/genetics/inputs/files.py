"""Which kind of file each upload is. Content decides: people rename files, and chat services do too."""

import io
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import BinaryIO

from deepboner.research.decoding import decode
from deepboner.research.genetics.errors import CaseError
from deepboner.research.genetics.inputs.ids import ids_in
from deepboner.research.genetics.variants.pedigree import Person, is_pedigree, read_pedigree
from deepboner.research.genetics.variants.vcf import GZIP_MAGIC

File = tuple[str, bytes | Path]
"""A name, and the content or where it is. A VCF on disk is streamed."""

MAX_FILES = 10
MAX_TEXT_FILE = 2_000_000

_VCF = re.compile(r"^\W{0,3}(?:#fileformat=VCF|#CHROM|#INFO=<)", re.MULTILINE | re.IGNORECASE)
_UNREADABLE = {
    b"PK\x03\x04": "a zip archive or an Office file. Save the terms as CSV, or paste the text",
    b"\xd0\xcf\x11\xe0": "an Office file. Save the terms as CSV, or paste the text",
    b"%PDF": "a PDF. Paste the clinical description as text",
    b"{\\rtf": "rich text. Save it as plain text",
    b"\x89PNG": "a picture. Type or paste the findings",
    b"\xff\xd8\xff": "a picture. Type or paste the findings",
}


@dataclass
class Files:
    texts: list[str] = field(default_factory=list)
    vcf: bytes | Path | None = None
    pedigree: list[Person] | None = None


def sort_files(files: Sequence[File]) -> Files:
    if len(files) > MAX_FILES:
        raise CaseError(f"A case takes at most {MAX_FILES} files at a time.")
    found = Files()
    for number, (name, content) in enumerate(files, 1):
        _add(found, "The file" if len(files) == 1 else f"File {number}", name, content)
    return found


def opened(content: bytes | Path) -> BinaryIO:
    return io.BytesIO(content) if isinstance(content, bytes) else content.open("rb")


def _add(found: Files, which: str, name: str, content: bytes | Path) -> None:
    with opened(content) as file:
        start = file.read(MAX_TEXT_FILE + 1)
    for magic, advice in _UNREADABLE.items():
        if start.startswith(magic):
            raise CaseError(f"{which} is {advice}.")
    if start.startswith(GZIP_MAGIC) or _VCF.search(start[:10_000].decode("ascii", "ignore")):
        _add_vcf(found, content)
    elif len(start) > MAX_TEXT_FILE:
        raise CaseError(f"{which} is over 2 MB and is not a VCF in UTF-8.")
    elif not (text := decode(start).lstrip("\ufeff")).strip() or "\0" in text:
        raise CaseError(f"{which} is empty, or is not text.")
    elif _VCF.search(text) or name.lower().endswith(".vcf"):
        _add_vcf(found, text.encode())
    elif name.lower().endswith((".ped", ".fam")) or (is_pedigree(text) and not ids_in(text)):
        found.pedigree = [*(found.pedigree or []), *read_pedigree(text)]
    else:
        found.texts.append(text)


def _add_vcf(found: Files, content: bytes | Path) -> None:
    if found.vcf is not None:
        raise CaseError("A case takes one VCF, and no index. Join a family's files with `bcftools merge`.")
    found.vcf = content
