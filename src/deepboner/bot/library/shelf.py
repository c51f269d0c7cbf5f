"""Putting records into the library, and taking them out."""

import asyncio
from collections import Counter
from collections.abc import AsyncIterator
from typing import Any, Literal

import sqlalchemy as sa

from deepboner.bot.store.database import Database
from deepboner.bot.store.tables import library
from deepboner.research.evidence.records import Record
from deepboner.research.library.embedder import Embedder
from deepboner.research.library.keywords import keywords

Effect = Literal["added", "updated", "unchanged"]

# Short transactions, so that a running bot can write between them.
_BATCH = 200
# PostgreSQL refuses an index entry of over a megabyte.
_MOST_INDEXED = 300_000
_WARNINGS = ("retracted", "notice", "concern")


class Shelf:
    def __init__(self, database: Database) -> None:
        self._database = database

    async def add(self, file: str, records: list[Record]) -> Counter[Effect]:
        """A paper that is already there is changed only by a copy that says more."""
        effects: Counter[Effect] = Counter()
        for start in range(0, len(records), _BATCH):
            effects += await self._add(file, records[start : start + _BATCH])
        return effects

    async def files(self) -> dict[str, int]:
        """How many records came from each file."""
        query = sa.select(library.c.file, sa.func.count()).group_by(library.c.file).order_by(library.c.file)
        return {row[0]: row[1] for row in await self._database.rows(query)}

    async def records(self, file: str) -> list[Record]:
        query = sa.select(library.c.record).where(library.c.file == file).order_by(library.c.number)
        return [Record.model_validate_json(row.record) for row in await self._database.rows(query)]

    async def remove(self, name: str) -> int:
        """Remove the record with this id, or all that came from the file of this name."""
        removed = await self._database.execute(
            library.delete().where((library.c.id == name) | (library.c.file == name))
        )
        if removed and self._database.is_sqlite:
            # Until its index is merged, the words of a removed manuscript stay in the file.
            await self._database.execute(
                sa.text("INSERT INTO library_index (library_index) VALUES ('optimize')")
            )
            await self._database.scrub()
        return removed

    async def unembedded(self) -> int:
        return int(await self._database.scalar(sa.select(sa.func.count()).where(library.c.vector.is_(None))))

    async def embed(self, embedder: Embedder) -> AsyncIterator[int]:
        """Give a vector to each record that lacks one, and yield the size of each batch as it is stored."""
        waiting = sa.select(library.c.number, library.c.record).where(library.c.vector.is_(None))
        update = (
            library.update()
            .where(library.c.number == sa.bindparam("row"))
            .values(vector=sa.bindparam("values"))
        )
        last = 0
        while rows := await self._database.rows(
            waiting.where(library.c.number > last).order_by(library.c.number).limit(32)
        ):
            texts = [Record.model_validate_json(row.record).text for row in rows]
            if (vectors := await asyncio.to_thread(embedder.embed, texts)) is None:
                return
            pairs = zip(rows, vectors.astype("<f2"), strict=True)
            async with self._database.write() as connection:
                await connection.execute(
                    update, [{"row": row.number, "values": v.tobytes()} for row, v in pairs]
                )
            last = rows[-1].number
            yield len(rows)

    async def _add(self, file: str, records: list[Record]) -> Counter[Effect]:
        ids, dois = (
            [record.id for record in records],
            [record.doi.lower() for record in records if record.doi],
        )
        twins = sa.select(library.c.file, library.c.record).where(
            library.c.id.in_(ids) | library.c.doi.in_(dois)
        )
        async with self._database.write() as connection:
            rows = list(await connection.execute(twins.order_by(library.c.number)))
            stored = [Record.model_validate_json(row.record) for row in rows]
            files = {record.id: row.file for record, row in zip(stored, rows, strict=True)}
            shelved = {record.id: record for record in stored}
            effects = Counter(_shelve(record, shelved) for record in records)
            if outdated := [record.id for record in stored if shelved.get(record.id) != record]:
                await connection.execute(library.delete().where(library.c.id.in_(outdated)))
            if new := [_row(files.get(r.id, file), r) for r in shelved.values() if r not in stored]:
                await connection.execute(self._database.insert(library).on_conflict_do_nothing(), new)
        return effects


def _shelve(record: Record, shelved: dict[str, Record]) -> Effect:
    old = shelved.get(record.id) or next(
        (other for other in shelved.values() if _same_entry(record, other)), None
    )
    if old is None:
        shelved[record.id] = record
        return "added"
    if (merged := _merge(old, record)) == old:
        return "unchanged"
    del shelved[old.id]
    shelved[merged.id] = merged
    return "updated"


def _same_entry(one: Record, other: Record) -> bool:
    """One paper, exported once with its PMID and once without. A PDF stays apart, since it is private."""
    if not one.doi or not other.doi or one.private or other.private:
        return False
    return one.doi.lower() == other.doi.lower() and "lib:" in (one.id[:4], other.id[:4])


def _merge(old: Record, new: Record) -> Record:
    """Fill what the stored copy lacks. No later import clears a retraction."""
    filled = {name: value for name, value in new if value and not getattr(old, name)}
    if new.id.startswith("pmid:") and new.id != old.id:
        filled |= {"id": new.id, "url": new.url}
    if len(new.abstract) > len(old.abstract):
        filled["abstract"] = new.abstract
    filled["standing"] = next(
        (mark for mark in _WARNINGS if mark in (old.standing, new.standing)), old.standing
    )
    return old.model_copy(update=filled)


def _row(file: str, record: Record) -> dict[str, Any]:
    return {
        "id": record.id,
        "file": file,
        "doi": record.doi and record.doi.lower(),
        "year": record.year,
        "record": record.model_dump_json(),
        "keywords": keywords(" ".join([*record.mesh, record.text])[:_MOST_INDEXED]),
    }
