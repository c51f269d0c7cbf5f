"""How many corrupted sentences verification catches, how many true ones it keeps, and what a session costs.

python -m benchmarks.guards [--data DIR] [--only sentences|sessions]
"""

import argparse
import asyncio
import gzip
import json
import os
import random
import re
from collections import defaultdict
from pathlib import Path
from statistics import median

from benchmarks.guard_sentences import RULES
from deepboner.research.agents.model.roles import open_model_roles
from deepboner.research.agents.model.turn import evidence_of
from deepboner.research.cache import MemoryCache
from deepboner.research.engine import Engine
from deepboner.research.evidence.checks.languages import language_named
from deepboner.research.evidence.conditions import condition_concept
from deepboner.research.evidence.drugs import find_drugs
from deepboner.research.evidence.findings import GRADES
from deepboner.research.evidence.reading import read
from deepboner.research.evidence.records import Record
from deepboner.research.evidence.verification import fault_in
from deepboner.research.plan import Concept, Plan
from deepboner.research.report.assemble import assemble
from deepboner.research.report.formats import export
from tests.standins.model import ModelServer
from tests.standins.model_scripts import INVENTIONS, careful_liar, good_model, liar
from tests.standins.sources.corpus import Corpus
from tests.standins.sources.server import StandIn

SOURCES = "pubmed,openfda"
_ABSTRACTS_A_DISEASE = 110


def questions(data):
    with (data / "literature/disease_questions.dev.jsonl").open(encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


def real_findings(data, parity):
    """The built-in reader's findings. The checks were developed on even PMIDs, and measured on odd."""
    with gzip.open(data / "literature/abstracts.jsonl.gz", "rt", encoding="utf-8") as lines:
        papers = [paper for paper in map(json.loads, lines) if int(paper["pmid"]) % 2 == parity]
    found = {}
    for question in questions(data):
        pattern = re.compile(question["pattern"], re.I)
        plan = Plan(condition=condition_concept(question["disease"]) or Concept(name=question["disease"]))
        for paper in [each for each in papers if pattern.search(each["title"] or "")][:_ABSTRACTS_A_DISEASE]:
            record = Record(
                id=f"pmid:{paper['pmid']}", source="pubmed", title=paper["title"], abstract=paper["abstract"]
            )
            for finding in read(record, plan).findings:
                if finding.direction != "unclear" and len(finding.quote) < 450:
                    found[finding.quote] = evidence_of(finding)
    return list(found.values())


def judged_sentences(findings):
    """Yield each sentence's group, rule, text, evidence and fault."""
    rng = random.Random(7)
    for evidence in findings:
        named = {evidence.drug, *(mention.drug for mention in find_drugs(evidence.text))}
        other = rng.choice(
            [each for each in findings if not any(each.drug in d or d in each.drug for d in named)]
        )
        for group, rules in RULES.items():
            for rule in rules:
                if made := rule(evidence, other, rng):
                    text, language, *also = (made, "English") if isinstance(made, str) else made
                    yield (
                        group,
                        rule.__name__,
                        text,
                        evidence,
                        fault_in(text, [evidence, *also], language_named(language)),
                    )


def measure_sentences(data):
    findings = real_findings(data, parity=1)
    right = defaultdict(list)
    for group, rule, _, _, fault in judged_sentences(findings):
        for key in (group, f"{group}: {rule.replace('_', ' ')}"):
            right[key].append((fault is None) == (group == "true"))
    print(
        f"Sentences about {len(findings):,} findings (true ones kept, corrupted ones caught, by code alone)"
    )
    for key, results in sorted(right.items()):
        print(f"  {key:52} {sum(results):5} of {len(results):5}  {sum(results) / len(results):7.1%}")


async def measure_sessions(data, count):
    asked = [question["question"] for question in questions(data)]
    asked = asked[:: max(1, len(asked) // count)][:count]
    first, again, kept, checked, raised, leaks = [], [], 0, 0, 0, 0
    with StandIn(Corpus.from_data(data)) as standin, ModelServer(good_model) as server:
        async with standin.sources(deepboner_sources=SOURCES) as sources:

            async def research(question, script=None, cache=None):
                server.script = script
                roles = script and await open_model_roles(
                    server.options("anthropic"), cache=cache or MemoryCache()
                )
                return assemble(await Engine(sources, roles=roles).run(question))

            for question in asked:
                cache = MemoryCache()
                usage = (await research(question, good_model, cache)).usage
                first.append(usage.tokens)
                checked += usage.sentences_checked
                kept += usage.sentences_checked - usage.sentences_rejected
                again.append((await research(question, good_model, cache)).usage.tokens)
                ranks = {c.drug: GRADES.index(c.grade) for c in (await research(question)).candidates}
                for script in (liar, careful_liar):
                    report = await research(question, script)
                    raised += sum(
                        GRADES.index(c.grade) < ranks.get(c.drug, len(GRADES)) for c in report.candidates
                    )
                    text = (export(report, "json").content + export(report, "md").content).decode().lower()
                    leaks += sum(word in text for word in INVENTIONS) + sum(
                        s.by == "model" for s in report.summary + report.synthesis
                    )
    print(f"{len(asked)} quick sessions with scripted models, at {server.bytes_per_token} bytes a token")
    print(f"  tokens: median {median(first):,.0f}, most {max(first):,}")
    print(f"  the same question again: median {median(again):,.0f}, most {max(again):,}")
    print(f"  good model: {kept} of {checked} sentences kept")
    print(f"  two liars: {leaks} inventions or sentences shown, {raised} grades raised")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default=os.environ.get("DEEPBONER_TEST_DATA"))
    parser.add_argument("--only", choices=["sentences", "sessions"])
    parser.add_argument("--sessions", type=int, default=11)
    arguments = parser.parse_args()
    if arguments.data is None:
        parser.error("give --data, or set DEEPBONER_TEST_DATA")
    if arguments.only != "sessions":
        measure_sentences(arguments.data)
    if arguments.only != "sentences":
        asyncio.run(measure_sessions(arguments.data, arguments.sessions))


if __name__ == "__main__":
    main()
