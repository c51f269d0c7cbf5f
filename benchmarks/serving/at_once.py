"""Many sessions at once on SQLite, each with its PDF, under the sources' real rate limits.

The questions arrive at 50 a second. From then until the last report, a probe asks for help twice a
second, so that acknowledgements are timed while abstracts are read and PDFs are made.
"""

import asyncio
import time
from bisect import bisect_left
from pathlib import Path

from benchmarks.serving.bench import finished, installation, parser, percentile, sources_apart, table
from tests.standins.slack import SlackStandIn

CONDITIONS = ("fibromyalgia", "gout", "migraine", "polycystic ovary syndrome", "psoriasis", "asthma")
# As the services publish them: requests, and the seconds in which they may come.
LIMITS = {
    "pubmed": (3, 1),
    "clinicaltrials": (50, 60),
    "europepmc": (10, 1),
    "openfda": (240, 60),
    "web": (1, 1),
}


async def measure(sessions, slots, data):
    async with (
        sources_apart(data, "--real-rates") as sources,
        SlackStandIn() as slack,
        installation(sources.env, slack.env, {"DEEPBONER_SLOTS": str(slots)} if slots else {}) as deployment,
    ):
        serve = await deployment.start("serve")
        began, asked, probes, memory = time.monotonic(), [], [], []
        probing = asyncio.create_task(_probe(slack, serve, probes, memory))
        for number in range(sessions):
            question = f"What might help {CONDITIONS[number % len(CONDITIONS)]}?"
            asked.append(await slack.mention(question, by=f"person{number}"))
            await asyncio.sleep(0.02)
        reports = [await finished(slack, sent, patience=1800) for sent in asked]
        seconds = time.monotonic() - began
        probing.cancel()
        acks = [await slack.acked(sent) * 1000 for sent in asked + probes]
        requests = await sources.requests()
        table(
            ("Measure", "Result", "Target"),
            ("finished with a PDF", sum(any(n.endswith(".pdf") for n in m.files) for m in reports), sessions),
            ("time for all", f"{seconds:.0f} s", ""),
            (f"ack, median of {len(acks)}", f"{percentile(acks, 0.5):.0f} ms", ""),
            ("ack, p99", f"{percentile(acks, 0.99):.0f} ms", "300 ms"),
            ("ack, worst", f"{max(acks):.0f} ms", ""),
            (
                "peak memory, with PDF processes",
                f"{max(*memory, serve.megabytes('VmHWM')):.0f} MB",
                "1000 MB",
            ),
            *(
                (f"{name}: most requests in {window} s", _busiest(requests, name, window), most)
                for name, (most, window) in LIMITS.items()
            ),
        )


async def _probe(slack, serve, probes, memory):
    while True:
        probes.append(await slack.command("help"))
        memory.append(
            serve.megabytes() + sum(_megabytes(child) for child in _children(serve.pid) if _has_begun(child))
        )
        await asyncio.sleep(0.5)


def _children(pid):
    return [
        child for listing in Path(f"/proc/{pid}/task").glob("*/children") for child in _read(listing).split()
    ]


def _has_begun(pid):
    """Until a child starts its own program, it shows its parent's memory as its own."""
    return not _read(Path(f"/proc/{pid}/cmdline")).endswith("serve\0")


def _megabytes(pid):
    pages = _read(Path(f"/proc/{pid}/statm")).split()
    return int(pages[1]) * 4096 / 10**6 if pages else 0


def _read(path):
    try:
        return path.read_text()
    except (FileNotFoundError, ProcessLookupError):
        return ""


def _busiest(requests, source, window):
    times = sorted(request["time"] for request in requests if request["source"] == source)
    return max((bisect_left(times, start + window) - at for at, start in enumerate(times)), default=0)


if __name__ == "__main__":
    options = parser(__doc__, data=True)
    options.add_argument("--sessions", type=int, default=200)
    options.add_argument("--slots", type=int, help="by default the product's own")
    asyncio.run(measure(**vars(options.parse_args())))
