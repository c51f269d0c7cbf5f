"""DeepBoner as a library: no chat and no database. `deepboner.ask` and `deepboner.rank_genes` lead here."""

import asyncio
from collections.abc import AsyncIterator, Callable, Coroutine, Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

from deepboner.bot.services import open_roles
from deepboner.bot.settings import load_settings
from deepboner.research.agents.roles import UnclearQuestion
from deepboner.research.cache import MemoryCache
from deepboner.research.engine import Engine
from deepboner.research.followup.asking import Context
from deepboner.research.genetics.case import CaseResult
from deepboner.research.genetics.errors import CaseError
from deepboner.research.genetics.on_demand import Genetics
from deepboner.research.library.embedder import Embedder
from deepboner.research.prose import Block, plain_text
from deepboner.research.report.assemble import assemble
from deepboner.research.report.formats import Format, export
from deepboner.research.report.markdown import markdown
from deepboner.research.report.summary import summary
from deepboner.research.sources.pace import MemoryPace
from deepboner.research.sources.sources import open_sources
from deepboner.research.state import State

__all__ = ["CaseError", "Research", "UnclearQuestion", "ask", "rank_genes"]

T = TypeVar("T")

_SUFFIXES = {
    ".md": "md",
    ".pdf": "pdf",
    ".png": "png",
    ".ris": "ris",
    ".bib": "bibtex",
    ".csv": "csv",
    ".json": "json",
}


class Research:
    """A finished question. Printed, or shown in a notebook, it is the summary."""

    def __init__(self, state: State) -> None:
        self.report = assemble(state)
        self._state = state
        self._context = Context()

    def follow_up(self, question: str) -> str:
        """Answer in Markdown from the evidence, after a short new search if that does not hold it."""
        return markdown(_wait_for(self._answer(question)))

    def save(self, path: str | Path) -> None:
        """Write the report in the format that the file's suffix names."""
        path = Path(path)
        if (format := _SUFFIXES.get(path.suffix.lower())) is None:
            raise ValueError(f"End the file's name with one of {', '.join(_SUFFIXES)}.")
        path.write_bytes(export(self.report, cast(Format, format)).content)

    async def _answer(self, question: str) -> list[Block]:
        async with _engine() as engine:
            answer = await engine.follow_up(self._state, question, self._context)
            blocks = answer.blocks
            if answer.search:
                self._state.usage = answer.usage
                self._state = await engine.look_further(self._state, answer.search)
                answer = await engine.follow_up(self._state, question, self._context)
                blocks = blocks + answer.blocks
        self._state.usage, self._context = answer.usage, answer.context
        self.report = assemble(self._state)
        return blocks

    def __repr__(self) -> str:
        return plain_text(summary(self.report))

    def _repr_markdown_(self) -> str:
        return markdown(summary(self.report))


def ask(question: str, *, deep: bool = False, progress: Callable[[str], object] = lambda _: None) -> Research:
    """Research a question, or raise `UnclearQuestion`. `progress=print` shows each round."""

    async def research() -> State:
        async with _engine() as engine:
            return await engine.run(
                question, deep=deep, on_progress=lambda blocks: progress(plain_text(blocks))
            )

    return Research(_wait_for(research()))


def rank_genes(text: str = "", *, files: Iterable[str | Path] = (), top: int = 30) -> CaseResult:
    """Rank genes for clinical prose, HPO ids and files, offline. Raises `CaseError` if no term is usable."""
    geneticist = _genetics(load_settings().deepboner_home).geneticist()
    result = geneticist.result(geneticist.open(text, [(Path(file).name, Path(file)) for file in files]), top)
    if result.error:
        raise CaseError(" ".join([*result.notices, result.error]))
    return result


@asynccontextmanager
async def _engine() -> AsyncIterator[Engine]:
    settings = load_settings()
    memory, pace, embedder = _kept_between_calls()
    async with open_sources(settings, cache=memory, pace=pace) as sources:
        yield Engine(
            sources,
            roles=await open_roles(settings, memory),
            embedder=embedder,
            lookalikes=_genetics(settings.deepboner_home).lookalikes,
            max_rounds=settings.deepboner_max_rounds,
        )


@cache
def _kept_between_calls() -> tuple[MemoryCache, MemoryPace, Embedder]:
    """So that a loop over many questions still keeps to the sources' rate limits."""
    return MemoryCache(), MemoryPace(), Embedder()


_genetics = cache(Genetics)


def _wait_for(work: Coroutine[Any, Any, T]) -> T:
    """A notebook's own thread already runs an event loop, so the work gets another thread."""
    with ThreadPoolExecutor(1) as pool:
        return pool.submit(asyncio.run, work).result()
