"""The whole command on large gzipped VCFs, made by repeating the records of real ones."""

import gzip
import os
import subprocess
import sys
import time
from itertools import cycle, islice
from pathlib import Path

BLOCK = 10_000
SOURCES = (
    ("scout-trio", "VEP and SnpEff trio, 4 kB a record"),
    ("giab-trio", "bcftools csq trio, no frequencies"),
)
# A child inherits its parent's peak memory on Linux, so a small process in between starts the command.
MEASURE = (
    "import resource, subprocess, sys; subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL); "
    "used = resource.getrusage(resource.RUSAGE_CHILDREN); print(sum(used[:2]), used.ru_maxrss)"
)


def rows(data: Path, home: Path) -> list[tuple[str, ...]]:
    folder = data / "rare" / "vcf"
    return [
        (
            f"VCF of 100,000 / 1,000,000 records: {label}",
            "",
            "under 10 s; linear; under 500 MB",
            " / ".join(_run(folder, name, records, home) for records in (100_000, 1_000_000)),
        )
        for name, label in SOURCES
    ]


def _run(folder: Path, name: str, records: int, home: Path) -> str:
    lines = gzip.decompress((folder / f"{name}.vcf.gz").read_bytes()).splitlines(keepends=True)
    header = b"".join(line for line in lines if line.startswith(b"#"))
    block = gzip.compress(b"".join(islice(cycle(line for line in lines if line[:1] != b"#"), BLOCK)), 6)
    path = home / "large.vcf.gz"
    with path.open("wb") as file:
        file.writelines([gzip.compress(header), *[block] * (records // BLOCK)])
    command = [Path(sys.executable).with_name("deepboner"), "genes", "HP:0001250 HP:0000252", "--json"]
    command += ["--file", path, "--file", folder.absolute() / f"{name}.ped"]
    environment = {**os.environ, "DEEPBONER_HOME": str(home), "DEEPBONER_MODEL": ""}
    start = time.perf_counter()
    used = subprocess.check_output([sys.executable, "-c", MEASURE, *command], env=environment, cwd=home)
    cpu, peak = map(float, used.split())
    seconds = time.perf_counter() - start
    path.unlink()
    return f"{seconds:.1f} s (CPU {cpu:.1f}), {peak / (10**6 if sys.platform == 'darwin' else 10**3):.0f} MB"
