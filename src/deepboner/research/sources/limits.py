"""The rate that each service allows, less a margin for requests that the network brings closer together."""

from dataclasses import replace

from deepboner.research.sources.options import SourceOptions
from deepboner.research.sources.service import Limits


def limits(name: str, options: SourceOptions) -> Limits:
    published = {
        "pubmed": Limits(0.11 if options.ncbi_api_key else 0.35),
        # 50 a minute: ten at once, and under forty more in any minute. One question rarely waits.
        "clinicaltrials": Limits(1.55, burst=10),
        "europepmc": Limits(0.11),
        # 240 a minute, in the same way.
        "openfda": Limits(0.31, burst=40, daily=_openfda_daily(options)),
        # No figure is published.
        "opentargets": Limits(0.25, burst=4),
        "web": Limits(1.1),
    }[name]
    if rate := options.source_rates.get(name):
        return replace(published, interval=1 / rate, burst=1)
    return published


def _openfda_daily(options: SourceOptions) -> int:
    if options.deepboner_openfda_daily_limit is not None:
        return options.deepboner_openfda_daily_limit
    return 120_000 if options.openfda_api_key else 1000
