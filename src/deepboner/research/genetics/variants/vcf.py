"""A VCF as a stream of records, plain or gzipped.

Read here and not by htslib, which refuses files that users really have: those without a `##fileformat`
line, with undeclared contigs, or compressed by gzip and not bgzip.
"""

import gzip
import io
import re
import zlib
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import BinaryIO, NamedTuple

from deepboner.research.genetics.errors import CaseError

GZIP_MAGIC = b"\x1f\x8b"
MAX_RECORDS = 10_000_000
MAX_CHARACTERS = 20_000_000_000
MAX_LINE = 5_000_000
MAX_HEADER = 20_000_000
MAX_SAMPLES = 100
MAX_ALLELES = 100

_INFO = re.compile(r"##INFO=<ID=([^,>]+)")
_CONTIG = re.compile(r"##contig=<ID=(?:chr)?(1|X),(?:[^>]*,)?length=(\d+)")
_LENGTHS = {"249250621": "GRCh37", "155270560": "GRCh37", "248956422": "GRCh38", "156040895": "GRCh38"}
_ASSEMBLIES = {
    "GRCh37": re.compile("(?i)grch37|hg19|b37|hs37|_v37"),
    "GRCh38": re.compile("(?i)grch38|hg38|assembly38"),
}


@dataclass
class Header:
    info: dict[str, str] = field(default_factory=dict)
    """The line that declares each INFO field."""
    samples: list[str] = field(default_factory=list)
    assembly: str | None = None


class VcfRecord(NamedTuple):
    chromosome: str
    position: int
    ref: str
    alts: list[str]
    quality: str
    filter: str
    info: str
    """With a semicolon in front, so that every key follows one."""
    format: str
    calls: list[str]

    def value(self, key: str) -> str:
        """Searching the text is several times faster than splitting an annotated INFO column."""
        start = self.info.find(f";{key}=")
        if start < 0:
            return ""
        start += len(key) + 2
        end = self.info.find(";", start)
        return self.info[start:] if end < 0 else self.info[start:end]


class Vcf:
    def __init__(self, file: BinaryIO) -> None:
        is_gzipped = file.read(2) == GZIP_MAGIC
        file.seek(0)
        stream = gzip.GzipFile(fileobj=file) if is_gzipped else file
        self._lines = _lines(io.TextIOWrapper(stream, encoding="utf-8-sig", errors="replace"))
        self.header = _header(self._lines)

    def __iter__(self) -> Iterator[VcfRecord]:
        width = 9 + len(self.header.samples) if self.header.samples else 8
        for number, line in self._lines:
            if line[0] == "#":
                if line.startswith("#CHROM"):
                    raise CaseError(f"The VCF has a second header at line {number}: merge with bcftools.")
                continue
            cells = line.split("\t")
            if len(cells) < width:
                raise CaseError(
                    f"Line {number} of the VCF has {len(cells)} of {width} tab-separated columns. "
                    "The file may be cut short."
                )
            if not cells[1].isdecimal() or len(cells[1]) > 12:
                raise CaseError(f"The position in line {number} of the VCF is not a number.")
            if len(alts := cells[4].upper().split(",")) > MAX_ALLELES:
                raise CaseError(f"Line {number} of the VCF has more than {MAX_ALLELES} alternate alleles.")
            yield VcfRecord(
                _chromosome(cells[0]),
                int(cells[1]),
                cells[3].upper(),
                alts,
                cells[5],
                cells[6],
                ";" + cells[7],
                cells[8] if width > 8 else "",
                cells[9:width],
            )


def _lines(text: io.TextIOBase) -> Iterator[tuple[int, str]]:
    number = total = 0
    try:
        while line := text.readline(MAX_LINE + 1):
            number += 1
            total += len(line)
            if len(line) > MAX_LINE:
                raise CaseError(f"Line {number} of the VCF is longer than {MAX_LINE:,} characters.")
            if number > MAX_RECORDS or total > MAX_CHARACTERS:
                raise CaseError(f"The VCF has over {MAX_RECORDS:,} lines or 20 GB. Filter it first.")
            if line := line.strip():
                yield number, line
    except (EOFError, gzip.BadGzipFile, zlib.error) as error:
        raise CaseError(f"The compressed VCF is damaged or cut short after line {number}.") from error


def _header(lines: Iterator[tuple[int, str]]) -> Header:
    header = Header()
    named: list[str] = []
    size = 0
    for _, line in lines:
        size += len(line)
        if line.upper().startswith("#CHROM"):
            header.samples = _samples(line)
            header.assembly = header.assembly or next(iter(named), None)
            return header
        if size > MAX_HEADER or not line.startswith("#"):
            break
        if declared := _INFO.match(line):
            header.info[declared[1]] = line
        elif contig := _CONTIG.match(line):
            header.assembly = header.assembly or _LENGTHS.get(contig[2])
        elif line.startswith(("##reference", "##assembly", "##VEP=", "##SnpEffCmd")):
            named += [name for name, pattern in _ASSEMBLIES.items() if pattern.search(line)]
    raise CaseError("This is not a VCF: it does not begin with a header that ends in a #CHROM line.")


def _samples(line: str) -> list[str]:
    cells = line.split("\t")
    if len(cells) < 8:
        raise CaseError("The columns of the VCF are not separated by tabs. Send it as the pipeline wrote it.")
    if len(cells) > 9 + MAX_SAMPLES:
        raise CaseError(f"The VCF has over {MAX_SAMPLES} samples. Keep one family: `bcftools view -s`.")
    return [cell.strip() for cell in cells[9:]]


def _chromosome(name: str) -> str:
    name = name.upper().removeprefix("CHR")
    return "MT" if name == "M" else name
