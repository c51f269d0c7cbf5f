"""SciFact, PubMedQA and Cochrane's conclusions, put to any model through the product's call layer."""

import asyncio
import os
import random
from collections import Counter, defaultdict
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from statistics import median
from typing import Literal

from pydantic import create_model

from benchmarks.quality import diseases
from benchmarks.quality.corpus import abstracts, lines
from benchmarks.quality.intervals import Row, mean_with_interval
from deepboner.research.agents.model.calls import Caller, Job
from deepboner.research.agents.model.failures import ModelFailure
from deepboner.research.agents.model.meter import Meter
from deepboner.research.agents.model.options import ModelOptions, ModelSetupError
from deepboner.research.agents.model.roles import ModelRoles, open_model_roles
from deepboner.research.cache import MemoryCache
from deepboner.research.state import Usage

_AT_ONCE = 4


@dataclass
class Item:
    asked: dict
    texts: list[str]
    label: str
    group: str


async def report(data: Path, name: str, limit: int | None) -> None:
    try:
        roles = await _open_roles(name)
    except ModelSetupError as error:
        raise SystemExit(str(error)) from None
    asked = diseases.questions(data)[:limit]
    reports = await diseases.reports(data, [question["question"] for question in asked], roles)
    checked = sum(each.usage.sentences_checked for each in reports)
    kept = checked - sum(each.usage.sentences_rejected for each in reports)
    rows = [
        *diseases.measure(asked, reports),
        Row("Median tokens of a session", f"{median(each.usage.tokens for each in reports):,.0f}"),
        Row("Sentences that passed verification", f"{kept} of {checked}"),
        *await measure(data, roles.caller, limit),
    ]
    print(f"| Measure, {name} | Figure | Baseline | Target |\n|---|---|---|---|", *rows, sep="\n")


async def _open_roles(name: str) -> ModelRoles:
    """Keys, addresses and limits come from the environment, as they do for the product."""
    settings = {
        field: value for field in ModelOptions.model_fields if (value := os.environ.get(field.upper()))
    }
    return await open_model_roles(ModelOptions(**settings | {"deepboner_model": name}), cache=MemoryCache())


def _tasks(data: Path) -> dict[tuple[str, str], list[Item]]:
    return {
        ("SciFact", "scifact"): [
            Item({"claim": row["claim"]}, [row["passage"]], row["label"], row["split_key"])
            for row in lines(data, "claims_scifact.dev.jsonl")
        ],
        ("PubMedQA", "pubmedqa"): [
            Item({"question": row["question"]}, row["context"], row["label"], row["pmid"])
            for row in lines(data, "pubmedqa.dev.jsonl")
        ],
        ("Cochrane conclusions", "cochrane"): [
            Item(
                {"question": row["question"]},
                [abstracts(data)[pmid]["abstract"] for pmid in row["pmids"] if pmid in abstracts(data)],
                row["label"],
                row["split_key"],
            )
            for row in lines(data, "review_conclusions.dev.jsonl")
        ],
    }


async def measure(data: Path, caller: Caller, limit: int | None = None) -> list[Row]:
    """A failed call counts as wrong. Texts that do not fit the context window are left off the end."""
    rows, slots = [], asyncio.Semaphore(_AT_ONCE)
    for (title, prompt), items in _tasks(data).items():
        output = create_model("Answer", answer=(Literal[tuple(sorted({item.label for item in items}))], ...))
        job, usage = (
            Job(Path(__file__).with_name("prompts") / f"{prompt}.md", output, max_output=100),
            Usage(),
        )
        chosen = random.Random(0).sample(items, min(limit or len(items), len(items)))
        answers = await asyncio.gather(*map(partial(_answer, caller, job, usage, slots), chosen))
        groups = defaultdict(list)
        for item, answer in zip(chosen, answers, strict=True):
            groups[item.group].append(float(answer == item.label))
        majority = max(Counter(item.label for item in chosen).values()) / len(chosen)
        name = (
            f"{title}, accuracy ({len(chosen)} items, {answers.count(None)} failed, {usage.tokens:,} tokens)"
        )
        rows.append(Row(name, mean_with_interval(list(groups.values())), f"{majority:.3f} by majority"))
    return rows


async def _answer(caller: Caller, job: Job, usage: Usage, slots: asyncio.Semaphore, item: Item) -> str | None:
    meter = Meter(usage, caller.options.deepboner_token_budget)
    async with slots:
        try:
            reply, _ = await caller.ask_about(
                job, item.texts, lambda some: {**item.asked, "texts": some}, meter
            )
        except ModelFailure:
            return None
    return reply.answer
