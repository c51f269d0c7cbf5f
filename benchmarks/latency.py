"""The wall time of a question against the least that its requests need, and its CPU time.

The sources are the stand-in, in a process of its own, with the real rate limits in force.
"""

import argparse
import asyncio
import os
import subprocess
import sys
import time
from collections import defaultdict
from contextlib import contextmanager
from itertools import pairwise
from pathlib import Path

import httpx

from deepboner.research.cache import MemoryCache
from deepboner.research.engine import Engine
from deepboner.research.report.assemble import assemble
from deepboner.research.sources.options import SourceOptions
from deepboner.research.sources.pace import MemoryPace
from deepboner.research.sources.sources import open_sources

LATENCY = 0.3
WARM_UP = "What existing drugs might help treat gout?"
QUESTIONS = [
    "What existing drugs might help treat fibromyalgia?",
    "What existing drugs might help treat long COVID fatigue?",
    "Which drugs might slow Alzheimer's progression?",
    "Which diabetes drugs show promise for cancer treatment?",
    "Does naltrexone help in fibromyalgia?",
]
# A quick question reads fewer than 300 abstracts.
DEEP_QUESTION = "What existing drugs might help treat breast cancer?"
# The published limits with no margin. Those by the minute are not reached by one question.
INTERVALS = {"pubmed": 1 / 3, "europepmc": 1 / 10, "web": 1}


@contextmanager
def standin(data):
    command = [sys.executable, "-m", "tests.standins.sources", "--data", data, "--real-rates"]
    with subprocess.Popen([*command, "--latency", str(LATENCY)], stdout=subprocess.PIPE, text=True) as server:
        try:
            settings = {}
            while (line := server.stdout.readline()).startswith("export "):
                name, _, value = line.split()[1].partition("=")
                settings[name.lower()] = value
            if not settings:
                sys.exit("The stand-in did not start.")
            yield SourceOptions(**settings), line.split()[-1]
        finally:
            server.terminate()


async def ask(options, question):
    """Return the report, the time at which each step ended, and the CPU seconds, with nothing cached."""
    async with open_sources(options, cache=MemoryCache(), pace=MemoryPace()) as sources:
        engine, cpu, times = Engine(sources), time.process_time(), [time.monotonic()]
        state = engine.start(question, deep=question == DEEP_QUESTION)
        while state.step != "done":
            state, _ = await engine.advance(state)
            times.append(time.monotonic())
        report = assemble(state)
        return report, [*times, time.monotonic()], time.process_time() - cpu


def least(requests):
    """The time of the slowest source, by its rate or by its chain of requests that need an earlier answer."""
    by_source = defaultdict(list)
    for request in requests:
        by_source[request["source"]].append(request)
    return max(
        (
            max((len(sent) - 1) * INTERVALS.get(source, 0) + LATENCY, chain(sent) * LATENCY)
            for source, sent in by_source.items()
        ),
        default=0,
    )


def chain(requests):
    """Records follow a search, a generic's label its approval, and Open Targets' entries their id."""

    def follows(request):
        params = request["params"]
        is_generic = "label" in request["path"] and "NDA*" not in params["search"]
        return "efetch" in request["path"] or is_generic or {"id", "ids"} & set(params.get("variables", {}))

    return 2 if any(map(follows, requests)) else 1


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default=os.environ.get("DEEPBONER_TEST_DATA"))
    if not (data := parser.parse_args().data):
        parser.error("give --data, or set DEEPBONER_TEST_DATA")
    with standin(data) as (options, log):
        asyncio.run(ask(options, WARM_UP))
        print("| Question | Abstracts | Requests | Wall s | Least s | Ratio | Least in one step s | CPU s |")
        print("|---|---:|---:|---:|---:|---:|---:|---:|")
        for question in (*QUESTIONS, DEEP_QUESTION):
            report, times, cpu = asyncio.run(ask(options, question))
            requests = [entry for entry in httpx.get(log, trust_env=False).json() if entry["time"] > times[0]]
            # A step's queries come from what the step before it found, so steps cannot overlap.
            needed = sum(
                least(entry for entry in requests if start < entry["time"] <= end)
                for start, end in pairwise(times)
            )
            wall, abstracts = times[-1] - times[0], sum(record.kind == "paper" for record in report.records)
            figures = [f"{figure:.2f}" for figure in (wall, needed, wall / needed, least(requests), cpu)]
            name = f"{question} (deep)" if question == DEEP_QUESTION else question
            print(f"| {name} | {abstracts} | {len(requests)} | {' | '.join(figures)} |", flush=True)


if __name__ == "__main__":
    main()
