"""The demo's session. It has no database and no source but its own records, so nothing real can meet them."""

import tomllib
from collections.abc import Callable, Set
from importlib.resources import files

from deepboner.research.cache import MemoryCache
from deepboner.research.engine import Engine
from deepboner.research.evidence.records import Record
from deepboner.research.library.keywords import expression, keywords, phrases
from deepboner.research.plan import Query, Search
from deepboner.research.prose import Block
from deepboner.research.report.assemble import assemble
from deepboner.research.report.report import Report
from deepboner.research.sources.options import SourceOptions
from deepboner.research.sources.pace import MemoryPace
from deepboner.research.sources.sources import Found, open_sources

QUESTION = "What existing drugs might help treat Marrowgate syndrome?"


class DemoLibrary:
    name = "demo"

    def __init__(self) -> None:
        entries = tomllib.loads(files(__package__).joinpath("records.toml").read_text("utf-8"))["records"]
        shared = {"source": self.name, "invented": True, "standing": "clean"}
        self._records = [Record.model_validate(shared | entry) for entry in entries]

    async def search(self, query: Query, known: Set[str]) -> Found:
        groups = phrases(query)
        hits = [record for record in self._records if _matches(record, groups)]
        search = Search(source=self.name, query=expression(groups), hits=len(hits), taken=len(hits))
        return Found(records=[record for record in hits if record.id not in known], searches=[search])


async def run_demo(on_progress: Callable[[list[Block]], object]) -> Report:
    options = SourceOptions(deepboner_sources="library")
    async with open_sources(options, cache=MemoryCache(), pace=MemoryPace()) as sources:
        return assemble(await Engine(sources, library=DemoLibrary()).run(QUESTION, on_progress=on_progress))


def _matches(record: Record, groups: list[list[str]]) -> bool:
    words = f" {keywords(record.text)} "
    return all(any(f" {phrase} " in words for phrase in group) for group in groups)
