"""The library as a source, searched by keyword and by meaning."""

import asyncio
from collections.abc import Set
from functools import reduce
from typing import Any, NamedTuple

import numpy as np
import sqlalchemy as sa

from deepboner.bot.store.database import Database
from deepboner.bot.store.tables import library
from deepboner.research.evidence.records import Record
from deepboner.research.library.embedder import DIMENSIONS, Embedder, Vectors
from deepboner.research.library.keywords import concepts, expression, phrases
from deepboner.research.plan import Query, Search
from deepboner.research.sources.found import Found

# Cosine similarity. Below this, papers on other conditions begin to come in.
_NEAR = 0.4
_MEND = "The next “deepboner library add” fetches and applies it."
_NO_MODEL = f"The lab library was searched by keyword only, because the embedding model is missing. {_MEND}"
_PARTLY = f"Part of the lab library was searched by keyword only, as it awaits the embedding model. {_MEND}"


class _Contents(NamedTuple):
    """Changes whenever a record is added, replaced, removed or embedded."""

    records: int
    embedded: int
    newest: int | None


class _Index(NamedTuple):
    numbers: list[int]
    years: list[int | None]
    vectors: Vectors


class Library:
    """Keep one for the life of the process: it holds the vectors in memory."""

    name = "library"

    def __init__(self, database: Database, embedder: Embedder) -> None:
        self._database = database
        self._embedder = embedder
        self._loaded: tuple[_Contents, _Index] | None = None
        self._loading = asyncio.Lock()

    async def search(self, query: Query, known: Set[str]) -> Found:
        """An empty library leaves no line in the search log."""
        totals = sa.select(sa.func.count(), sa.func.count(library.c.vector), sa.func.max(library.c.number))
        contents = _Contents(*(await self._database.rows(totals))[0])
        if not contents.records or not (groups := phrases(query)):
            return Found()
        matching = await self._by_keyword(groups, query.since)
        near = await self._by_meaning(query, contents) if contents.embedded else None
        hits = list(dict.fromkeys([*matching, *(near or [])]))
        taken = hits[: query.limit]
        note = _NO_MODEL if near is None else _PARTLY if contents.embedded < contents.records else None
        search = Search(
            source=self.name, query=expression(groups), hits=len(hits), taken=len(taken), note=note
        )
        return Found(records=await self._records(taken, known), searches=[search])

    async def _by_keyword(self, groups: list[list[str]], since: int | None) -> list[int]:
        query = sa.select(library.c.number)
        if since:
            query = query.where(library.c.year.is_(None) | (library.c.year >= since))
        if self._database.is_sqlite:
            index = sa.table("library_index", sa.column("rowid"), sa.column("rank"), sa.column("keywords"))
            query = query.join(index, index.c.rowid == library.c.number)
            query = query.where(index.c.keywords.match(expression(groups))).order_by(index.c.rank)
        else:
            lexemes: sa.ColumnClause[Any] = sa.column("lexemes")
            wanted = _joined(
                "&&",
                [_joined("||", [sa.func.phraseto_tsquery("english", p) for p in group]) for group in groups],
            )
            query = query.where(lexemes.bool_op("@@")(wanted)).order_by(
                sa.func.ts_rank(lexemes, wanted).desc()
            )
        return [row.number for row in await self._database.rows(query.order_by(library.c.number))]

    async def _by_meaning(self, query: Query, contents: _Contents) -> list[int] | None:
        subject = ", ".join(concept.name for concept in concepts(query))
        if (asked := await asyncio.to_thread(self._embedder.embed, [subject])) is None:
            return None
        index = await self._index(contents)
        similarity = index.vectors @ asked[0]
        ranked = sorted(np.flatnonzero(similarity >= _NEAR), key=lambda row: -similarity[row])
        return [index.numbers[row] for row in ranked if (index.years[row] or 9999) >= (query.since or 0)]

    async def _index(self, contents: _Contents) -> _Index:
        async with self._loading:
            if self._loaded is None or self._loaded[0] != contents:
                embedded = sa.select(library.c.number, library.c.year, library.c.vector)
                rows = await self._database.rows(embedded.where(library.c.vector.is_not(None)))
                values = np.frombuffer(b"".join(row.vector for row in rows), dtype="<f2")
                vectors = values.reshape(-1, DIMENSIONS).astype(np.float32)
                self._loaded = (
                    contents,
                    _Index([row.number for row in rows], [row.year for row in rows], vectors),
                )
            return self._loaded[1]

    async def _records(self, numbers: list[int], known: Set[str]) -> list[Record]:
        query = sa.select(library.c.number, library.c.id, library.c.record).where(
            library.c.number.in_(numbers)
        )
        rows = sorted(await self._database.rows(query), key=lambda row: numbers.index(row.number))
        return [Record.model_validate_json(row.record) for row in rows if row.id not in known]


def _joined(operator: str, queries: list[sa.ColumnElement[Any]]) -> sa.ColumnElement[Any]:
    return reduce(lambda left, right: left.op(operator)(right), queries).self_group()
