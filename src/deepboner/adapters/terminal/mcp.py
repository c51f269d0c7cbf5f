"""`deepboner mcp`."""

import os


def mcp() -> None:
    """Offer research and gene ranking as MCP tools, on stdio."""
    from deepboner.adapters.terminal.extras import require
    from deepboner.adapters.terminal.running import run

    require("fastmcp", extra="mcp")
    # Left to itself, fastmcp asks PyPI for updates and logs the arguments of a call that fails.
    os.environ.update(FASTMCP_CHECK_FOR_UPDATES="off", FASTMCP_LOG_ENABLED="false")
    from deepboner.adapters.mcp.server import serve

    run(serve)
