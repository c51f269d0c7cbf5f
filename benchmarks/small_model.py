"""A real, weak model behind the guards: does a session finish, and does anything invented get out?

python -m benchmarks.small_model --llama-server PATH [--data DIR]

It needs llama.cpp's server, and uv to convert SmolLM2-360M-Instruct in an environment of its own.
With --url it uses an OpenAI-compatible server that is already running.
"""

import argparse
import asyncio
import json
import os
import re
import socket
import subprocess
import tempfile
import time
from contextlib import contextmanager, nullcontext
from pathlib import Path

import httpx

from deepboner.research.agents.model.options import ModelOptions
from deepboner.research.agents.model.roles import open_model_roles
from deepboner.research.cache import MemoryCache
from deepboner.research.engine import Engine
from deepboner.research.evidence.drugs import find_drugs
from deepboner.research.evidence.findings import GRADES
from deepboner.research.prose import plain_text
from deepboner.research.report.assemble import assemble
from deepboner.research.report.formats import export
from deepboner.research.report.summary import summary
from tests.standins.sources.corpus import Corpus
from tests.standins.sources.server import StandIn

QUESTION = "What existing drugs might help treat fibromyalgia?"
FOLLOW_UP = "What did the studies of pregabalin find?"
WINDOW = 4_000
_IDENTIFIER = re.compile(r"\b(?:NCT\d{8}|\d{7,8}|10\.\d{4,9}/[\w./-]*\w)")


@contextmanager
def llama_server(program, threads):
    weights = Path(tempfile.gettempdir()) / "smollm2-360m-instruct-q8.gguf"
    if not weights.exists():
        subprocess.run(
            ["uv", "run", "--no-project", Path(__file__).with_name("smollm_to_gguf.py"), weights], check=True
        )
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    options = f"--host 127.0.0.1 --port {port} -c {WINDOW} -np 1 -t {threads} --seed 1".split()
    with subprocess.Popen(
        [program, "-m", weights, *options], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    ) as server:
        try:
            while not _is_up(f"http://127.0.0.1:{port}/health"):
                if server.poll() is not None:
                    raise SystemExit("llama-server did not start.")
                time.sleep(0.5)
            yield f"http://127.0.0.1:{port}/v1"
        finally:
            server.terminate()


def _is_up(url):
    try:
        return httpx.get(url, trust_env=False).is_success
    except httpx.TransportError:
        return False


def invented_items(report, prose):
    """An audit that shares no rule with verification: each item must be found in what was retrieved."""
    records = {record.id: record for record in report.records}
    retrieved = " ".join(record.model_dump_json() for record in report.records).lower()
    items = [found for found in _IDENTIFIER.findall(prose) if found.lower() not in retrieved]
    for finding in (finding for candidate in report.candidates for finding in candidate.findings):
        items += [] if finding.quote in records[finding.record].text else [finding.quote]
    for link in (link for hypothesis in report.hypotheses for link in hypothesis.links):
        items += [] if link.end.lower() in retrieved else [link.end]
    for statement in (each for each in report.summary + report.synthesis if each.by == "model"):
        cited = " ".join(records[id].text for id in statement.records)
        cited += " ".join(
            str(f.size) for c in report.candidates for f in c.findings if f.record in statement.records
        )
        items += [number for number in re.findall(r"\d+(?:\.\d+)?", statement.text) if number not in cited]
        items += {m.drug for m in find_drugs(statement.text)} - {m.drug for m in find_drugs(cited)}
    return items


async def measure(data, url, name):
    options = ModelOptions(
        deepboner_model=f"openai-chat:{name}",
        openai_base_url=url,
        deepboner_context_window=WINDOW,
        deepboner_model_timeout=1800,
    )
    roles, replies, started = await open_model_roles(options, cache=MemoryCache()), [], time.monotonic()
    with StandIn(Corpus.from_data(data)) as standin:
        async with standin.sources(deepboner_sources="pubmed,openfda") as sources:
            plain = assemble(await Engine(sources, max_rounds=2).run(QUESTION))
            engine = Engine(sources, roles=roles, max_rounds=2)
            state = await engine.run(QUESTION, on_progress=replies.append)
            answer = await engine.follow_up(state, FOLLOW_UP)
    report = assemble(state)
    messages = "\n\n".join(map(plain_text, [*replies, summary(report), answer.blocks]))
    items = invented_items(report, messages + export(report, "md").content.decode())
    ranks = {candidate.drug: GRADES.index(candidate.grade) for candidate in plain.candidates}
    moved = {c.drug: c.grade for c in report.candidates if GRADES.index(c.grade) != ranks.get(c.drug)}
    print(messages, end="\n\n")
    print(f"Outcome: {report.outcome}, in {time.monotonic() - started:.0f} s")
    print(f"Usage: {report.usage.model_dump_json()}")
    print(f"With the follow-up: {answer.usage.model_dump_json()}")
    print(f"Grades that differ from the built-in report: {json.dumps(moved)}")
    print(f"Invented items: {len(items)} {items}")
    return 1 if items or report.outcome != "answered" else 0


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--data", type=Path, default=os.environ.get("DEEPBONER_TEST_DATA"))
    parser.add_argument("--llama-server", default="llama-server")
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--url")
    parser.add_argument("--name", default="SmolLM2-360M-Instruct")
    arguments = parser.parse_args()
    if arguments.data is None:
        parser.error("give --data, or set DEEPBONER_TEST_DATA")
    with (
        nullcontext(arguments.url)
        if arguments.url
        else llama_server(arguments.llama_server, arguments.threads) as url
    ):
        raise SystemExit(asyncio.run(measure(arguments.data, url, arguments.name)))


if __name__ == "__main__":
    main()
