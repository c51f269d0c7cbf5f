"""openFDA: approvals, labels and reports of adverse events."""

import asyncio
import base64
from collections.abc import Awaitable, Callable, Sequence

from pydantic import BaseModel

from deepboner.research.evidence.findings import DrugFacts, ReportedEvent
from deepboner.research.evidence.records import Record
from deepboner.research.plan import Search
from deepboner.research.sources.channel import DAY, Channel, batches
from deepboner.research.sources.documents import Json, read_each, read_json, unreadable
from deepboner.research.sources.failure import MALFORMED, SourceError
from deepboner.research.sources.found import Found, combine, failed
from deepboner.research.sources.labels import (
    ascii_name,
    has_application,
    is_form_of,
    is_label_of,
    read_labels,
)
from deepboner.research.sources.options import SourceOptions
from deepboner.research.sources.phrases import any_of

_INGREDIENT = "products.active_ingredients.name"
# A generic drug has hundreds of labels, which may leave out indications still under patent.
_MAKERS_OWN = "(openfda.application_number:NDA* OR openfda.application_number:BLA*)"
_DRUGS_A_LABEL_REQUEST = 6
_LABELS_A_DRUG = 8
_KEPT = 7 * DAY


class Results(BaseModel):
    entries: list[Json] = []
    total: int = 0


class Dossier(BaseModel):
    facts: DrugFacts
    label: Record | None = None
    unreadable: bool = False


class OpenFDA:
    name = "openfda"

    def __init__(self, channel: Channel, options: SourceOptions) -> None:
        self._channel = channel
        self._headers = {}
        if key := options.openfda_api_key:
            # As a user name, the key stays out of addresses and so out of proxies' logs.
            credentials = base64.b64encode(f"{key.get_secret_value()}:".encode()).decode()
            self._headers["Authorization"] = f"Basic {credentials}"

    async def facts(self, drugs: list[str]) -> Found:
        """A drug is left out of the facts only when nothing could be learnt because of a failure."""
        async with self._channel.alone(drugs):
            dossiers = await self._channel.load(drugs, Dossier)
            errors: list[SourceError] = []
            missing = [drug for drug in drugs if drug not in dossiers]
            for learnt in await asyncio.gather(
                *(self._learn(batch, errors) for batch in batches(missing, 48))
            ):
                dossiers |= learnt
        hits = sum(dossier.facts != DrugFacts() for dossier in dossiers.values())
        records = [dossier.label for dossier in dossiers.values() if dossier.label]
        query = f"approval and label of {', '.join(drugs)}"
        search = Search(source=self.name, query=query, hits=hits, taken=len(records))
        search.note = unreadable(sum(dossier.unreadable for dossier in dossiers.values()))
        if errors:
            search.hits, search.failure = None, str(errors[0])
        return Found(records, [search], {drug: dossier.facts for drug, dossier in dossiers.items()})

    async def reported_events(self, drugs: list[str]) -> Found:
        return combine(await asyncio.gather(*map(self._events, drugs)))

    async def check(self) -> Search:
        search = _any("openfda.generic_name", ["aspirin"])
        results = await self._ask("drugsfda.json", search=search, limit=1)
        return Search(source=self.name, query=search, hits=results.total)

    async def _learn(self, drugs: Sequence[str], errors: list[SourceError]) -> dict[str, Dossier]:
        approved: set[str] = set()
        labels: dict[str, list[Json]] = {}
        unsure: set[str] = set()

        async def approvals(group: Sequence[str]) -> None:
            approved.update(await self._approved(group))

        async def makers_labels(group: Sequence[str]) -> None:
            found, _ = await self._labels(group, _MAKERS_OWN)
            labels.update(found)
            # Vaccines and blood products are licensed, yet missing from Drugs@FDA.
            approved.update(drug for drug in found if any(map(has_application, found[drug])))

        async def other_labels(group: Sequence[str]) -> None:
            found, has_more = await self._labels(group)
            labels.update(found)
            if has_more and len(group) > 1:
                await asyncio.gather(*(attempt(other_labels, [drug]) for drug in group if drug not in found))

        async def attempt(step: Callable[[Sequence[str]], Awaitable[None]], group: Sequence[str]) -> None:
            try:
                await step(group)
            except SourceError as error:
                errors.append(error)
                unsure.update(group)

        groups = batches(drugs, _DRUGS_A_LABEL_REQUEST)
        await asyncio.gather(attempt(approvals, drugs), *(attempt(makers_labels, group) for group in groups))
        # Unapproved products, homeopathic ones among them, have labels whose claims nobody has reviewed.
        groups = batches(sorted(approved - set(labels) - unsure), _DRUGS_A_LABEL_REQUEST)
        await asyncio.gather(*(attempt(other_labels, group) for group in groups))
        known = [drug for drug in drugs if drug in approved or drug not in unsure]
        dossiers = {drug: _dossier(drug, drug in approved, labels.get(drug, [])) for drug in known}
        await self._channel.store(
            {drug: dossiers[drug] for drug in known if drug not in unsure}, seconds=_KEPT
        )
        return dossiers

    async def _approved(self, drugs: Sequence[str]) -> set[str]:
        """Products name their ingredients even where, as for old drugs, the `openfda` block is missing."""
        search = f'{_any(_INGREDIENT, drugs)} AND submissions.submission_status:"AP"'
        try:
            # Counting returns the names alone, where a list would hold thousands of applications.
            results = await self._ask(
                "drugsfda.json", search=search, count=f"{_INGREDIENT}.exact", limit=1000
            )
        except SourceError as error:
            if error.status not in (400, 404):
                raise
            results = await self._ask("drugsfda.json", search=search, limit=1000)
        ingredients = {name for names in read_each(results.entries, _ingredients)[0] for name in names}
        return await asyncio.to_thread(_named_among, drugs, ingredients)

    async def _labels(self, drugs: Sequence[str], *conditions: str) -> tuple[dict[str, list[Json]], bool]:
        """Return the labels of the drugs that have any, and whether openFDA holds more than it sent."""
        search = " AND ".join([_any("openfda.generic_name", drugs), *conditions])
        limit = _LABELS_A_DRUG * max(len(drugs), 3)
        results = await self._ask("label.json", search=search, sort="effective_time:desc", limit=limit)
        labels = {drug: found for drug in drugs if (found := _labels_of(drug, results.entries))}
        return labels, results.total > len(results.entries)

    async def _events(self, drug: str) -> Found:
        fields = ("patient.drug.openfda.generic_name", "patient.drug.medicinalproduct")
        search = any_of(f'{field}:"{ascii_name(drug)}"' for field in fields)

        async def ask() -> DrugFacts:
            count = "patient.reaction.reactionmeddrapt.exact"
            results = await self._ask("event.json", search=search, count=count, limit=10)
            return DrugFacts(reported_events=read_each(results.entries[:10], _event)[0])

        query = f"adverse events reported with {drug}"
        try:
            facts = await self._channel.cached(search, DrugFacts, ask, seconds=_KEPT)
        except SourceError as error:
            return failed(self.name, query, error)
        entry = Search(source=self.name, query=query, hits=len(facts.reported_events))
        return Found(searches=[entry], facts={drug: facts})

    async def _ask(self, path: str, **params: str | int) -> Results:
        return await self._channel.request(
            "GET", path, _results, accept=[404], params=params, headers=self._headers
        )


def _any(field: str, drugs: Sequence[str]) -> str:
    """Unquoted, the words of a name would be alternatives."""
    return any_of(f'{field}:"{ascii_name(drug)}"' for drug in drugs)


def _results(content: bytes) -> Results:
    answer = read_json(content)
    if error := answer.get("error"):
        if error["code"] == "NOT_FOUND" and "nothing to count" not in error.get("message", "").lower():
            return Results()
        raise SourceError("the request was refused (HTTP 404)", status=404)
    entries = [entry for entry in answer["results"] if isinstance(entry, dict)]
    return Results(
        entries=entries, total=answer.get("meta", {}).get("results", {}).get("total", len(entries))
    )


def _ingredients(entry: Json) -> list[str]:
    """The names in a row of a count, or in an application that was approved."""
    if "term" in entry:
        return [str(entry["term"])]
    if not any(submission.get("submission_status") == "AP" for submission in entry["submissions"]):
        return []
    return [str(part["name"]) for product in entry["products"] for part in product["active_ingredients"]]


def _labels_of(drug: str, labels: list[Json]) -> list[Json]:
    matches, _ = read_each(labels, lambda label: label if is_label_of(label, drug) else None)
    return list(filter(None, matches))


def _named_among(drugs: Sequence[str], ingredients: set[str]) -> set[str]:
    return {drug for drug in drugs if any(is_form_of(ingredient, drug) for ingredient in ingredients)}


def _dossier(drug: str, approved: bool, labels: list[Json]) -> Dossier:
    # No hit is not "not approved": vaccines, monograph drugs and other names are missed.
    dossier = Dossier(facts=DrugFacts(approved=approved or None))
    try:
        # Aspirin and the like are sold under a monograph, with no application behind the label.
        reviewed = [label for label in labels if has_application(label)] or [
            label for label in labels if label["openfda"].get("application_number")
        ]
        if reviewed:
            dossier.facts.label, dossier.label = read_labels(drug, reviewed)
    except MALFORMED:
        dossier.unreadable = True
    return dossier


def _event(entry: Json) -> ReportedEvent:
    # FAERS writes a caret for an apostrophe.
    return ReportedEvent(term=entry["term"].lower().replace("^", "'"), reports=entry["count"])
