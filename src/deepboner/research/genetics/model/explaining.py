"""A model words the reasoning for the leading genes. Code checks each sentence, and ranks do not change."""

import asyncio
import json
import re
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from deepboner.research.agents.model.calls import Caller, Job
from deepboner.research.agents.model.failures import ModelFailure
from deepboner.research.agents.model.meter import Meter
from deepboner.research.evidence.verification import Evidence, fault_in
from deepboner.research.genetics.case import CaseResult
from deepboner.research.genetics.geneticist import Geneticist
from deepboner.research.genetics.inputs.ids import ids_in
from deepboner.research.genetics.matches import GeneMatch
from deepboner.research.genetics.reasoning import absences
from deepboner.research.prose import listing

_GENES = 5
_LONGEST = 600
_VERDICT = re.compile(
    r"\b(?:rank\w*|first|second|third|top|likeliest|(?:most|more|less|least) (?:likely|probable)|unlikely|"
    r"diagnos\w+|confirm\w*|prove\w*|rule[sd]? out|all (?:of )?(?:the|\w+) (?:terms|findings))\b",
    re.IGNORECASE,
)
_INHERITANCE = re.compile(r"dominant|recessive|[xy]-linked|mitochondrial|autosomal|de novo")


class GeneReasoning(BaseModel):
    gene: str
    hpo_ids: list[str]
    reasoning: str


class Reasonings(BaseModel):
    genes: list[GeneReasoning]


JOB = Job(Path(__file__).with_name("genes.md"), Reasonings, max_output=800)


async def explain(result: CaseResult, geneticist: Geneticist, caller: Caller, meter: Meter) -> CaseResult:
    """The model sees HPO terms, genes and diseases: not the patient's words, sex or variants."""
    names = {term.id: term.name for term in result.observed}
    facts = {match.gene: _facts(match, names) for match in result.genes[:_GENES] if match.tier == 1}
    if not facts:
        return result
    try:
        answer = await _ask(list(facts.values()), caller, meter)
    except ModelFailure as failure:
        return result.model_copy(update={"notices": [*result.notices, failure.notice]})
    return await asyncio.to_thread(_checked, result, answer, facts, geneticist)


async def _ask(ranking: list[dict[str, Any]], caller: Caller, meter: Meter) -> Reasonings:
    def rank_genes() -> list[dict[str, Any]]:
        """Rank genes by the patient's HPO terms. Gives the leaders, each with its matches and diseases."""
        return ranking

    try:
        return await caller.ask(JOB, {}, meter, tools=[rank_genes], remember=False)
    except ModelFailure as failure:
        if failure.cause != "rejected":
            raise
    # Some local servers cannot call tools.
    return await caller.ask(JOB, {"ranking": ranking}, meter, remember=False)


def _facts(match: GeneMatch, names: dict[str, str]) -> dict[str, Any]:
    return {
        "gene": match.gene,
        "matched": {id: names[id] for id in match.hpo_ids},
        "diseases": [{"name": d.name, "inheritance": d.inheritance} for d in match.diseases[:2]],
    }


def _checked(
    result: CaseResult, answer: Reasonings, facts: dict[str, dict[str, Any]], geneticist: Geneticist
) -> CaseResult:
    written = {reasoning.gene: reasoning for reasoning in answer.genes}
    genes, refused = [], []
    for match in result.genes:
        reasoning = written.get(match.gene)
        if match.gene in facts and reasoning and _is_sound(reasoning, facts[match.gene], geneticist):
            text = " ".join([*reasoning.reasoning.split(), *absences(match)])
            match = match.model_copy(update={"reasoning": text, "reasoned_by": "model"})
        elif match.gene in facts:
            refused.append(match.gene)
        genes.append(match)
    notice = f"The model's reasoning for {listing(refused)} did not keep to the matches, so code wrote it."
    return result.model_copy(update={"genes": genes, "notices": result.notices + [notice] * bool(refused)})


def _is_sound(reasoning: GeneReasoning, facts: dict[str, Any], geneticist: Geneticist) -> bool:
    text, matched = reasoning.reasoning, facts["matched"]
    cited = {*reasoning.hpo_ids, *ids_in(text)}
    if not cited or not cited <= matched.keys() or not 0 < len(text.strip()) <= _LONGEST:
        return False
    # What is left without the names that it may use must name no finding and pass no verdict.
    rest = text
    for name in sorted([*matched, *matched.values(), *(d["name"] for d in facts["diseases"])], key=len)[::-1]:
        rest = re.sub(re.escape(name), "it", rest, flags=re.IGNORECASE)
    allowed = frozenset().union(
        *map(geneticist.ontology.ancestors, filter(geneticist.ontology.terms.get, matched))
    )
    evidence = json.dumps(facts, ensure_ascii=False)
    return not (
        _VERDICT.search(rest)
        or any(term.id not in allowed for term in geneticist.reader.read(rest))
        or any(mode not in evidence.lower() for mode in _INHERITANCE.findall(rest.lower()))
        or fault_in(rest, [Evidence(record="", quote=evidence)])
    )
