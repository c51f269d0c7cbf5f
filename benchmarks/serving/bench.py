"""What the serving benchmarks share."""

import argparse
import asyncio
import math
import os
import sys
import tempfile
from contextlib import ExitStack, asynccontextmanager
from dataclasses import dataclass
from pathlib import Path

import aiohttp

from tests.standins.deployment import Deployment
from tests.standins.postgres import fresh_database

QUESTION = "What existing drugs might help treat fibromyalgia?"
NO_LIMITS = {"DEEPBONER_USER_DAILY_LIMIT": "0", "DEEPBONER_DAILY_LIMIT": "0"}


def parser(description, *, data=False, postgres=False):
    made = argparse.ArgumentParser(description=description)
    if data:
        folder = os.environ.get("DEEPBONER_TEST_DATA")
        made.add_argument("--data", type=Path, default=folder, help="real abstracts; otherwise a tiny corpus")
    if postgres:
        server = os.environ.get("DEEPBONER_TEST_POSTGRES")
        made.add_argument("--server", default=server, help="a PostgreSQL server on which to create databases")
    return made


@asynccontextmanager
async def installation(*environments, postgres=None):
    with ExitStack() as stack:
        folder = stack.enter_context(tempfile.TemporaryDirectory())
        database = {"DATABASE_URL": stack.enter_context(fresh_database(postgres))} if postgres else {}
        async with Deployment(folder, NO_LIMITS, database, *environments) as deployment:
            yield deployment


@dataclass
class SourcesProcess:
    env: dict
    log_url: str

    async def requests(self):
        async with aiohttp.ClientSession() as http, http.get(self.log_url) as response:
            return await response.json()


@asynccontextmanager
async def sources_apart(data=None, *options):
    """In a process of its own, so that its searching does not slow the clock that times acknowledgements."""
    arguments = [*(["--data", str(data)] if data else []), *options]
    process = await asyncio.create_subprocess_exec(
        sys.executable, "-m", "tests.standins.sources", *arguments, stdout=asyncio.subprocess.PIPE
    )
    try:
        env = {}
        while (line := (await process.stdout.readline()).decode().strip()).startswith("export "):
            name, _, value = line.removeprefix("export ").partition("=")
            env[name] = value
        if not env:
            raise SystemExit("The sources' stand-in did not start.")
        yield SourcesProcess(env, line.split()[-1])
    finally:
        process.kill()
        await process.wait()


def without_typesetting(deployment):
    deployment.program = ("-P", str(Path(__file__).with_name("untypeset.py")))


async def finished(chat, sent, patience=600):
    """Wait for the report's files, and return the message that holds them."""
    thread = await chat.thread_of(sent, patience=patience)
    return await chat.wait_for(thread, lambda message: message.files, patience=patience)


def percentile(values, share):
    return sorted(values)[math.ceil(share * len(values)) - 1]


def table(header, *rows):
    for cells in (header, ["---"] * len(header), *rows):
        row(*cells)


def row(*cells):
    print(f"| {' | '.join(map(str, cells))} |", flush=True)
