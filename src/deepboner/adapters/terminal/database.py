"""`deepboner backup`, `deepboner copy` and `deepboner delete`."""

import sys
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

if TYPE_CHECKING:
    from deepboner.bot.settings import Settings


def backup(file: Annotated[Path, typer.Argument(help="A new file.", metavar="FILE")]) -> None:
    """Back the database up into one file, even while the bot runs."""
    from deepboner.adapters.terminal.running import run
    from deepboner.bot.operating.copying import back_up

    run(lambda settings: back_up(settings.database, file))
    typer.echo(f"Saved {file}")


def copy(url: Annotated[str, typer.Argument(help="An empty database.", metavar="URL")]) -> None:
    """Copy this installation into another database, such as PostgreSQL."""
    from deepboner.adapters.terminal.running import fail, run
    from deepboner.bot.operating.copying import copy_installation
    from deepboner.bot.settings import parse_database_url

    try:
        target = parse_database_url(url)
    except ValueError as error:
        fail(f"That is not a database's URL: {error}.")
    count = run(lambda settings: copy_installation(settings.database, target, settings.deepboner_home))
    typer.echo(f"Sessions copied: {count}. Set DATABASE_URL to the new database and start DeepBoner again.")


def delete(
    older_than: Annotated[
        int | None, typer.Option(min=0, metavar="DAYS", help="Untouched for this long.")
    ] = None,
    user: Annotated[
        str | None, typer.Option(metavar="ID", help="Asked by this Slack or Discord user.")
    ] = None,
    yes: Annotated[bool, typer.Option("--yes", help="Do not ask first.")] = False,
) -> None:
    """Delete sessions by age, by user, or by both together."""
    from deepboner.adapters.terminal.running import fail, run

    # An empty id, as an unset shell variable gives, must not come to mean everybody.
    if user is not None and not (user := user.strip("<@!> \t")):
        fail("--user needs an id, such as U0123ABCD.")
    if older_than is None and not user:
        fail("Say which sessions: --older-than DAYS, --user ID, or both.")
    run(partial(_delete, days=older_than, user=user, confirmed=yes))


async def _delete(settings: "Settings", *, days: int | None, user: str | None, confirmed: bool) -> None:
    from deepboner.adapters.terminal.running import fail
    from deepboner.bot.clock import system_clock
    from deepboner.bot.store.database import open_database
    from deepboner.bot.store.deleting import Selection

    before = None if days is None else system_clock().timestamp() - days * 86_400
    async with open_database(settings.database) as database:
        selection = Selection(database, before=before, person=user)
        if (count := await selection.count()) and not confirmed:
            if not sys.stdin.isatty():
                fail(f"Sessions that match: {count}. Add --yes to delete them.")
            typer.confirm(f"Sessions that match: {count}. Delete them for good?", abort=True)
        if count := await selection.delete():
            typer.echo(f"Sessions deleted: {count}.")
        else:
            hint = " --user takes an id, and not a name." if user else ""
            typer.echo(f"No session matches in {database.where}.{hint}")
