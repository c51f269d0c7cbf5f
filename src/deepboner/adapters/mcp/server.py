"""The MCP server on stdio."""

from importlib.metadata import version

from fastmcp import FastMCP

from deepboner.adapters.mcp.platform import McpPlatform
from deepboner.adapters.mcp.tools import Tools
from deepboner.bot.local import open_local_bot
from deepboner.bot.settings import Settings

_INSTRUCTIONS = (
    "Research support on drug repurposing and rare disease, and not medical advice. "
    "Keep each claim with its citation, and pass on every notice of a source that failed."
)


async def serve(settings: Settings) -> None:
    platform = McpPlatform()
    async with open_local_bot(settings, platform, report_files=()) as bot:
        tools = Tools(bot, platform)
        server = FastMCP("DeepBoner", _INSTRUCTIONS, version=version("deepboner"), mask_error_details=True)
        for tool in (tools.research, tools.follow_up):
            server.tool(tool)
        for lookup in (tools.search_literature, tools.drug_profile, tools.rank_genes):
            server.tool(lookup, annotations={"readOnlyHint": True})
        await server.run_async("stdio", show_banner=False)
