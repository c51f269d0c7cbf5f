"""The entry point. Each command imports what it runs inside its function, so that `--help` is quick."""

import os
import sys

import typer

from deepboner.adapters.terminal import (
    ask,
    chat_setup,
    database,
    demo,
    doctor,
    genes,
    hpo,
    library,
    mcp,
    past,
    serve,
    web,
)

app = typer.Typer(
    help="Which existing drugs might help? Every claim in the answer stands on a quoted sentence.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)

app.command()(ask.ask)
app.command()(past.history)
app.command()(past.reopen)
app.command()(past.export)
app.command()(demo.demo)
app.command()(genes.genes)
app.add_typer(hpo.app, name="hpo")
app.add_typer(library.app, name="library")
app.command()(web.web)
app.command()(mcp.mcp)
app.command()(serve.serve)
app.command()(serve.worker)
app.command()(doctor.doctor)
app.command()(database.backup)
app.command()(database.copy)
app.command()(database.delete)
app.command()(chat_setup.slack_manifest)
app.command()(chat_setup.discord_invite)


def main() -> None:
    # The matrices are small, and idle BLAS threads spin on cores that acknowledgements need.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # A Greek letter in a title must not end a run in a console or a pipe that cannot encode it.
    for stream in (sys.stdout, sys.stderr):
        if reconfigure := getattr(stream, "reconfigure", None):
            reconfigure(errors="replace")
    app(prog_name="deepboner")
