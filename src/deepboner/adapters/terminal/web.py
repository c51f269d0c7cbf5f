"""`deepboner web`."""

from functools import partial
from typing import Annotated

import typer

# Hosts that run Gradio pages, such as Hugging Face Spaces, name the address in these variables.
_HOST = typer.Option(
    envvar="GRADIO_SERVER_NAME", help="Any but a loopback address needs DEEPBONER_WEB_PASSWORD."
)
_PORT = typer.Option(envvar="GRADIO_SERVER_PORT", min=0, max=65535, help="0 takes any free port.")


def web(host: Annotated[str, _HOST] = "127.0.0.1", port: Annotated[int, _PORT] = 7860) -> None:
    """Serve the chat as a web page."""
    from deepboner.adapters.terminal.extras import require
    from deepboner.adapters.terminal.running import run

    require("gradio", extra="web")
    from deepboner.adapters.web.server import serve

    run(partial(serve, host=host, port=port, announce=typer.echo), service=True)
