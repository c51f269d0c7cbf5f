"""The reference abstracts and their labels."""

import gzip
import json
from functools import cache
from pathlib import Path

from deepboner.research.evidence.records import Record


def lines(data: Path, name: str) -> list[dict]:
    path = data / "literature" / name
    with (gzip.open if name.endswith(".gz") else open)(path, "rt", encoding="utf-8") as file:
        return [json.loads(line) for line in file]


@cache
def abstracts(data: Path) -> dict[str, dict]:
    return {row["pmid"]: row for row in lines(data, "abstracts.jsonl.gz")}


def record_of(row: dict) -> Record:
    return Record(
        id=f"pmid:{row['pmid']}",
        source="pubmed",
        title=row["title"] or "",
        abstract=row["abstract"],
        publication_types=row["publication_types"] or [],
        mesh=row["mesh"] or [],
    )
