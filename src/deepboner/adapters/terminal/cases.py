"""What `deepboner genes` does: one case, or a batch."""

import sys
from datetime import UTC, datetime
from json import dumps
from pathlib import Path

import typer

from deepboner.adapters.terminal import screen
from deepboner.adapters.terminal.running import fail
from deepboner.bot.settings import Settings
from deepboner.research.decoding import decode
from deepboner.research.genetics.batch import rank_line
from deepboner.research.genetics.case import Case, CaseResult
from deepboner.research.genetics.geneticist import Geneticist
from deepboner.research.genetics.inputs.files import File
from deepboner.research.genetics.output.summary import summary

_TOP = 30
_ON_SCREEN = 10


async def rank_case(
    settings: Settings, *, text: str, paths: list[Path], top: int | None, json: bool, out: Path | None
) -> None:
    files = [_file(path) for path in paths]
    geneticist = Geneticist(settings.deepboner_home)
    if settings.deepboner_model:
        result = await _with_model(settings, geneticist, text, files, top or _TOP)
    else:
        result = geneticist.result(geneticist.open(text, files), top or _TOP)
    if json:
        typer.echo(dumps(result.model_dump(mode="json"), indent=2))
    if result.error:
        fail(" ".join([*result.notices, result.error]))
    if not json:
        screen.show(screen.console(), summary(result, top or _ON_SCREEN))
    if out:
        _write(result, out)


async def rank_batch(settings: Settings, *, path: Path, top: int | None) -> None:
    """No model is used, so that a batch costs nothing and gives the same result twice."""
    lines = _lines(path)
    geneticist = Geneticist(settings.deepboner_home)
    for number, line in enumerate(lines, 1):
        if line.strip():
            typer.echo(dumps(rank_line(geneticist, line, number, top or _TOP)))


async def _with_model(
    settings: Settings, geneticist: Geneticist, text: str, files: list[File], top: int
) -> CaseResult:
    from deepboner.research.agents.model.calls import open_caller
    from deepboner.research.agents.model.meter import Meter
    from deepboner.research.cache import MemoryCache
    from deepboner.research.genetics.model.explaining import explain
    from deepboner.research.genetics.model.reading import extend_with_model
    from deepboner.research.state import Usage

    caller = await open_caller(settings, cache=MemoryCache())
    meter = Meter(Usage(), settings.deepboner_token_budget)
    case = await extend_with_model(geneticist, Case(), text, files, caller, meter)
    return await explain(geneticist.result(case, top), geneticist, caller, meter)


def _file(path: Path) -> File:
    """A pipe can be read only once."""
    return path.name, path if path.is_file() else _content(path)


def _content(path: Path) -> bytes:
    return sys.stdin.buffer.read() if str(path) == "-" else path.read_bytes()


def _lines(path: Path) -> list[str]:
    if not (text := decode(_content(path)).lstrip("\ufeff")).strip():
        fail(f"{path} is empty, or is not text.")
    # Not splitlines, which also splits at separators that JSON allows inside a string.
    return text.replace("\r\n", "\n").replace("\r", "\n").split("\n")


def _write(result: CaseResult, folder: Path) -> None:
    from deepboner.research.genetics.output.exports import export_case, formats_for
    from deepboner.research.report.pdf import TypesettingError

    folder.mkdir(parents=True, exist_ok=True)
    # Each case gets its own names, so that a second patient never overwrites or mixes with the first.
    taken = {path.name.partition(".")[0] for path in folder.iterdir()}
    stem = next(s for n in range(1, len(taken) + 2) if (s := "case" if n == 1 else f"case-{n}") not in taken)
    for format in formats_for(result):
        try:
            file = export_case(result, format, datetime.now(UTC))
        except TypesettingError as error:
            typer.echo(f"The PDF could not be made: {error}", err=True)
            continue
        path = folder / file.name.replace("case", stem, 1)
        path.write_bytes(file.content)
        typer.echo(f"Wrote {path}", err=True)
