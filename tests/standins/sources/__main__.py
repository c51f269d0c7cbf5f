"""Serve the sources until interrupted, and print the settings that lead there."""

import argparse
import contextlib
import threading
from pathlib import Path

from tests.standins.sources.corpus import Corpus
from tests.standins.sources.server import StandIn


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, help="the reference data; without it, a small invented corpus")
    parser.add_argument("--port", type=int, default=0)
    parser.add_argument("--latency", type=float, default=0, help="seconds before each answer")
    parser.add_argument("--real-rates", action="store_true", help="leave the services' rate limits in force")
    parser.add_argument(
        "--fault-rate", type=float, default=0, help="the share of requests that fail at random"
    )
    parser.add_argument(
        "--down", action="append", default=[], metavar="SOURCE[=HOW]", help="such as pubmed=hang"
    )
    settings = vars(parser.parse_args())
    data, down = settings.pop("data"), settings.pop("down")
    with (
        StandIn(data and Corpus.from_data(data), **settings) as standin,
        contextlib.suppress(KeyboardInterrupt),
    ):
        for outage in down:
            source, _, how = outage.partition("=")
            standin.fail(None if source == "all" else source, how or 503)
        print("\n".join(f"export {name}={value}" for name, value in standin.env.items()))
        print(f"# The request log is at {standin.url}/requests", flush=True)
        threading.Event().wait()


if __name__ == "__main__":
    main()
