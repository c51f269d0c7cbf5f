"""`deepboner library add`, `list` and `remove`."""

from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

if TYPE_CHECKING:
    from deepboner.bot.library.shelf import Shelf
    from deepboner.bot.settings import Settings

app = typer.Typer(help="The lab's own literature, which questions search too.", no_args_is_help=True)

_MOST_PROBLEMS = 50


@app.command()
def add(
    files: Annotated[list[Path], typer.Argument(help="Files, or folders of them.", metavar="FILE...")],
    download: Annotated[bool, typer.Option(help="Fetch the embedding model if it is missing.")] = True,
) -> None:
    """Import RIS, PubMed's .nbib or XML, BibTeX or PDF. Importing twice changes nothing."""

    async def work(shelf: "Shelf") -> bool:
        from deepboner.bot.library.files import expand

        imported = [await _add_file(shelf, path) for path in expand(files)]
        await _embed(shelf, download)
        return all(imported)

    _with_shelf(work)


@app.command("list")
def list_(file: Annotated[str | None, typer.Argument(help="Show this file's records.")] = None) -> None:
    """Show the imported files, or the records of one."""

    async def work(shelf: "Shelf") -> bool:
        from deepboner.research.report.wording import count

        if file is None:
            lines = [f"{name}: {count(number, 'record')}" for name, number in (await shelf.files()).items()]
            _say("\n".join(lines) or "The library is empty. Fill it with: deepboner library add FILE")
            return True
        records = await shelf.records(Path(file).name)
        _say(
            "\n".join(f"{record.id}\t{record.title}" for record in records) or _unknown(file), err=not records
        )
        return bool(records)

    _with_shelf(work)


@app.command()
def remove(
    names: Annotated[list[str], typer.Argument(help="As `list` shows them.", metavar="FILE_OR_ID...")],
) -> None:
    """Remove records by id, or all that came from a file."""

    async def work(shelf: "Shelf") -> bool:
        from deepboner.research.report.wording import count

        removed = {name: await shelf.remove(Path(name).name) for name in names}
        for name, number in removed.items():
            _say(f"{name}: {count(number, 'record')} removed" if number else _unknown(name), err=not number)
        return all(removed.values())

    _with_shelf(work)


def _with_shelf(work: Callable[["Shelf"], Awaitable[bool]]) -> None:
    from deepboner.adapters.terminal.running import BAD_INPUT, run
    from deepboner.bot.library.shelf import Shelf
    from deepboner.bot.store.database import open_database

    async def command(settings: "Settings") -> bool:
        async with open_database(settings.database) as database:
            return await work(Shelf(database))

    if not run(command):
        raise typer.Exit(BAD_INPUT)


async def _add_file(shelf: "Shelf", path: Path) -> bool:
    from asyncio import to_thread

    from deepboner.bot.library.files import read_path
    from deepboner.research.library.entries import UnreadableFile

    try:
        imported = await to_thread(read_path, path)
    except UnreadableFile as error:
        _say(f"{path} was not imported. {error}", err=True)
        return False
    effects = await shelf.add(path.name.encode(errors="replace").decode(), imported.records)
    _say(f"{path}: {', '.join(f'{number:,} {effect}' for effect, number in sorted(effects.items()))}")
    for problem in imported.problems[:_MOST_PROBLEMS]:
        _say(f"  {problem}", err=True)
    if len(imported.problems) > _MOST_PROBLEMS:
        _say(f"  And {len(imported.problems) - _MOST_PROBLEMS:,} more.", err=True)
    if bare := sum(not (record.abstract or record.full_text) for record in imported.records):
        _say(f"  Without an abstract, so read by title alone: {bare:,}.", err=True)
    return True


async def _embed(shelf: "Shelf", download: bool) -> None:
    from asyncio import to_thread

    from rich.progress import Progress

    from deepboner.adapters.terminal.screen import console
    from deepboner.research.library.embedder import DownloadFailed, Embedder

    if not (waiting := await shelf.unembedded()):
        return
    embedder = Embedder()
    if download and not embedder.available():
        _say("Downloading the embedding model (23 MB) from Hugging Face.", err=True)
        try:
            await to_thread(embedder.download)
        except DownloadFailed as error:
            _say(f"{error} Run this command again to retry.", err=True)
    if not embedder.available():
        _say("Without the embedding model, the library is searched by keyword only.", err=True)
        return
    screen = console(stderr=True)
    with Progress(console=screen, transient=True, disable=not screen.is_terminal) as progress:
        task = progress.add_task("Indexing by meaning", total=waiting)
        async for embedded in shelf.embed(embedder):
            progress.advance(task, embedded)


def _unknown(name: str) -> str:
    return f"The library has nothing called {name}. See: deepboner library list"


def _say(text: str, *, err: bool = False) -> None:
    from deepboner.adapters.terminal.screen import printable

    typer.echo(printable(text), err=err)
