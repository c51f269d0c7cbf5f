"""`deepboner history`, `deepboner reopen` and `deepboner export`."""

from functools import partial
from pathlib import Path
from typing import Annotated

import typer

SessionId = Annotated[
    str,
    typer.Argument(metavar="ID", help="From `history`. Its first characters will do, and so will `last`."),
]
Folder = Annotated[Path | None, typer.Option("--out", metavar="DIR", help="Save files here.")]


def history(
    words: Annotated[list[str] | None, typer.Argument(help="Words of the question.", metavar="WORDS")] = None,
) -> None:
    """List the questions asked in the terminal."""
    from deepboner.adapters.terminal.reopening import list_sessions
    from deepboner.adapters.terminal.running import run

    run(partial(list_sessions, words=" ".join(words or []).encode(errors="replace").decode().split()))


def reopen(
    session: SessionId = "last",
    message: Annotated[
        list[str] | None, typer.Argument(help="Say only this, and end.", metavar="MESSAGE")
    ] = None,
    out: Folder = None,
) -> None:
    """Go on with a past session: ask follow-ups, or steer it."""
    from deepboner.adapters.terminal.reopening import reopen_session
    from deepboner.adapters.terminal.running import run

    raise typer.Exit(run(partial(reopen_session, name=session, text=" ".join(message or []), out=out)))


def export(
    session: SessionId = "last",
    formats: Annotated[
        list[str] | None,
        typer.Argument(metavar="FORMATS", help="Of pdf, md, ris, bibtex, csv, json and png. Default: pdf."),
    ] = None,
    out: Folder = None,
) -> None:
    """Save a past session's report or references."""
    from deepboner.adapters.terminal.reopening import export_session
    from deepboner.adapters.terminal.running import run

    raise typer.Exit(run(partial(export_session, name=session, wanted=formats or ["pdf"], out=out)))
