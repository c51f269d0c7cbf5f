"""The `deepboner` command, with `serve` posting Markdown alone.

PDFs and pictures are made in child processes, which touch neither its memory nor the database.
"""

import runpy
from contextlib import asynccontextmanager

from deepboner.adapters.terminal import service
from deepboner.bot.serving import open_serving_bot


@asynccontextmanager
async def _markdown_only(*arguments, **options):
    async with open_serving_bot(*arguments, **options) as bot:
        bot.services.report_files = ("md",)
        yield bot


if __name__ == "__main__":
    service.open_serving_bot = _markdown_only
    runpy.run_module("deepboner", run_name="__main__")
