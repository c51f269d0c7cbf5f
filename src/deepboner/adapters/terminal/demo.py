"""`deepboner demo`."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

if TYPE_CHECKING:
    from deepboner.research.report.report import Report


def demo(
    as_json: Annotated[bool, typer.Option("--json", help="Print the report as JSON.")] = False,
    out: Annotated[Path | None, typer.Option(metavar="DIR", help="Save the report in every format.")] = None,
) -> None:
    """See the whole job offline, on an invented condition."""
    import asyncio

    from deepboner.adapters.terminal.screen import console, show
    from deepboner.research.demo.session import QUESTION, run_demo
    from deepboner.research.prose import bold, code, note, paragraph
    from deepboner.research.report.formats import export
    from deepboner.research.report.summary import summary
    from deepboner.research.report.wording import INVENTED

    progress = console(stderr=True)
    show(progress, [paragraph(bold(QUESTION)), note(INVENTED)])
    report = asyncio.run(run_demo(partial(show, progress)))
    if as_json:
        typer.echo(export(report, "json").content)
    else:
        show(console(), summary(report))
    if out:
        show(progress, [note(f"Saved {path}") for path in _save(report, out)])
    elif not as_json:
        show(progress, [note("Add ", code("--out DIR"), " for the PDF, the evidence map and every quote.")])


def _save(report: "Report", folder: Path) -> list[Path]:
    from deepboner.adapters.terminal.running import fail
    from deepboner.research.report.formats import FORMATS, export
    from deepboner.research.report.pdf import TypesettingError

    paths = []
    try:
        folder.mkdir(parents=True, exist_ok=True)
        for file in (export(report, format) for format in FORMATS):
            paths.append(folder / file.name)
            paths[-1].write_bytes(file.content)
    except OSError as error:
        fail(f"The report cannot be saved in {folder}: {error.strerror}.")
    except TypesettingError as error:
        fail(str(error), status=1)
    return paths
