"""All the sources behind one door. A service that fails is a line in the search log, never an exception."""

import asyncio
import re
import time
from collections import defaultdict
from collections.abc import AsyncIterator, Awaitable, Set
from contextlib import asynccontextmanager
from dataclasses import dataclass, replace
from typing import Protocol

from deepboner.research.cache import Cache
from deepboner.research.evidence.findings import DrugFacts
from deepboner.research.evidence.records import Record
from deepboner.research.plan import Concept, Query, Search
from deepboner.research.sources import phrases
from deepboner.research.sources.channel import Channel
from deepboner.research.sources.clinicaltrials import ClinicalTrials
from deepboner.research.sources.europepmc import EuropePMC
from deepboner.research.sources.failure import SourceError
from deepboner.research.sources.found import Found, Searchable, combine, failed
from deepboner.research.sources.labels import ascii_name
from deepboner.research.sources.limits import limits
from deepboner.research.sources.openfda import OpenFDA
from deepboner.research.sources.opentargets import OpenTargets
from deepboner.research.sources.options import SERVICES, SourceOptions
from deepboner.research.sources.pace import Pace
from deepboner.research.sources.pubmed import PubMed
from deepboner.research.sources.service import Service
from deepboner.research.sources.transfer import new_client
from deepboner.research.sources.web import DuckDuckGo, Web

__all__ = ["Found", "Searchable", "Sources", "open_sources"]

_IDS = {
    "pmid": r"[1-9][0-9]{0,9}",
    "nct": r"NCT[0-9]{8}",
    "ppr": r"PPR[0-9]+",
    "doi": r'10\.[0-9]{4,9}/[^\s"\\*]{1,200}',
}
# The setting that holds each key, and the statuses with which its service refuses it.
_KEYS = {
    "pubmed": ("ncbi_api_key", (400, 401, 403)),
    "openfda": ("openfda_api_key", (401, 403)),
    "web": ("brave_api_key", (401, 403)),
}


class _Checkable(Protocol):
    name: str

    async def check(self) -> Search: ...


@asynccontextmanager
async def open_sources(
    options: SourceOptions, *, cache: Cache, pace: Pace, duckduckgo: DuckDuckGo | None = None
) -> AsyncIterator["Sources"]:
    """Open once in a process: its sessions share connections, rates and knowledge of outages."""
    # ClinicalTrials.gov is reported to answer httpx's TLS 1.3 handshake with 403.
    async with new_client() as client, new_client(tls_1_2=True) as registry_client:
        services = [
            Service(
                name,
                getattr(options, f"deepboner_{name}_url"),
                client=registry_client if name == "clinicaltrials" else client,
                pace=pace,
                limits=limits(name, options),
                silence=options.deepboner_source_timeout,
                key=_key_statuses(name, options),
            )
            for name in options.source_names
            if name in SERVICES
        ]
        yield Sources(options, {service.name: Channel(service, cache) for service in services}, duckduckgo)


def _key_statuses(name: str, options: SourceOptions) -> dict[int, str]:
    setting, statuses = _KEYS.get(name, ("", ()))
    return {status: setting.upper() for status in statuses if getattr(options, setting)}


@dataclass(frozen=True)
class Sources:
    _options: SourceOptions
    _channels: dict[str, Channel]
    _duckduckgo: DuckDuckGo | None = None
    _library: Searchable | None = None
    _skip: Set[str] = frozenset()
    _fresh: bool = False
    _since: float | None = None

    @property
    def names(self) -> list[str]:
        """The sources that are turned on, whether skipped or not."""
        return [*self._channels, *([self._library.name] if self._library else [])]

    def session(
        self, *, library: Searchable | None = None, skip: Set[str] = frozenset(), fresh: bool = False
    ) -> "Sources":
        """A view for one step. It does not ask a service again that it has found down."""
        library = library if "library" in self._options.source_names else None
        return replace(self, _library=library, _skip=skip, _fresh=fresh, _since=time.monotonic())

    async def search(self, queries: list[Query], known: Set[str]) -> Found:
        def meant_for(*names: str) -> list[Query]:
            usable = filter(phrases.searchable, queries)
            return [query for query in usable if query.sources is None or set(names) & set(query.sources)]

        work: list[Awaitable[Found]] = []
        if pubmed := self._pubmed():
            work.append(pubmed.search(meant_for("pubmed"), known))
        if registry := self._registry():
            work.append(registry.search(meant_for("clinicaltrials"), known))
        if europe := self._europe(journals=not pubmed):
            work.append(europe.search(meant_for("europepmc", "europepmc" if pubmed else "pubmed"), known))
        if web := self._web():
            work.append(web.search(meant_for("web"), known))
        if (library := self._library) and library.name not in self._skip:
            work += [library.search(query, known) for query in meant_for("library", library.name)]
        found = combine(await asyncio.gather(*work))
        if pubmed:
            found = await _with_current_standing(found, pubmed)
        _link_by_doi(found.records)
        return found

    async def fetch(self, ids: list[str]) -> Found:
        """Ids that no source holds are left out, and so are those of labels, databases and the library."""
        wanted = _by_kind(ids)
        pubmed, europe, registry = self._pubmed(), self._europe(), self._registry()
        dois = [id_.removeprefix("doi:") for id_ in wanted["doi"]]
        work = []
        if pubmed:
            work += [pubmed.fetch(wanted["pmid"])] if wanted["pmid"] else []
            work.append(pubmed.fetch_dois(dois))
        if registry:
            work.append(registry.fetch(wanted["nct"]))
        found = combine(await asyncio.gather(*work))
        if europe:
            have = {f"doi:{record.doi}".lower() for record in found.records}
            rest = [*wanted["ppr"], *(id_ for id_ in wanted["doi"] if id_ not in have)]
            found = combine([found, await europe.fetch(rest if pubmed else [*wanted["pmid"], *rest])])
        if wanted["nct"] and "clinicaltrials" not in self._channels:
            off = SourceError("it is turned off")
            found = combine([found, failed("clinicaltrials", " ".join(wanted["nct"]), off)])
        return found

    async def full_texts(self, records: list[Record]) -> Found:
        """Copies, with `full_text` set, of those records whose results section is open."""
        europe = self._europe()
        return await europe.full_texts(records) if europe else Found()

    async def drug_facts(self, drugs: list[str]) -> Found:
        fda, drugs = self._fda(), [drug for drug in dict.fromkeys(drugs) if ascii_name(drug)]
        return await fda.facts(drugs) if fda and drugs else Found()

    async def drug_details(self, facts: dict[str, DrugFacts]) -> Found:
        drugs = [drug for drug in facts if ascii_name(drug)]
        work = []
        if fda := self._fda():
            work.append(fda.reported_events(drugs))
        if drugs and (platform := self._platform()):
            work.append(platform.of_drugs(drugs))
        return combine([Found(facts=facts), *await asyncio.gather(*work)])

    async def targets(self, *, condition: Concept | None = None, target: Concept | None = None) -> Found:
        if not (platform := self._platform()):
            return Found()
        work = [platform.of_condition(condition)] if condition else []
        work += [platform.of_target(target)] if target else []
        return combine(await asyncio.gather(*work))

    async def check(self) -> list[Search]:
        view = self.session(fresh=True)
        services = (
            view._pubmed(),
            view._registry(),
            view._europe(),
            view._fda(),
            view._platform(),
            view._web(),
        )
        return await asyncio.gather(*(_check(service) for service in services if service))

    def _channel(self, name: str) -> Channel | None:
        if name in self._skip or name not in self._channels:
            return None
        return replace(self._channels[name], fresh=self._fresh, since=self._since or time.monotonic())

    def _pubmed(self) -> PubMed | None:
        return PubMed(channel, self._options) if (channel := self._channel("pubmed")) else None

    def _registry(self) -> ClinicalTrials | None:
        return ClinicalTrials(channel) if (channel := self._channel("clinicaltrials")) else None

    def _europe(self, *, journals: bool = False) -> EuropePMC | None:
        return EuropePMC(channel, journals=journals) if (channel := self._channel("europepmc")) else None

    def _fda(self) -> OpenFDA | None:
        return OpenFDA(channel, self._options) if (channel := self._channel("openfda")) else None

    def _platform(self) -> OpenTargets | None:
        return OpenTargets(channel) if (channel := self._channel("opentargets")) else None

    def _web(self) -> Web | None:
        return Web(channel, self._options, self._duckduckgo) if (channel := self._channel("web")) else None


async def _check(service: _Checkable) -> Search:
    try:
        return await service.check()
    except SourceError as error:
        return Search(source=service.name, query="check", failure=str(error))


def _by_kind(ids: list[str]) -> dict[str, list[str]]:
    kinds = defaultdict(list)
    for kind, _, written in (id_.strip().lower().partition(":") for id_ in ids):
        value = written if kind == "doi" else written.upper()
        if kind in _IDS and re.fullmatch(_IDS[kind], value):
            kinds[kind].append(f"{kind}:{value}")
    return {kind: list(dict.fromkeys(kinds[kind])) for kind in _IDS}


async def _with_current_standing(found: Found, pubmed: PubMed) -> Found:
    """A paper in the library may have been retracted since it was imported."""
    unchecked = [
        record.id for record in found.records if record.standing == "unchecked" and not record.invented
    ]
    if not (pmids := _by_kind(unchecked)["pmid"]):
        return found
    fetched = await pubmed.fetch(pmids)
    current = {record.id: record for record in fetched.records}

    def updated(record: Record) -> Record:
        if record.id not in current:
            return record
        news = {
            name: value
            for name, value in current[record.id]
            if name == "standing" or not getattr(record, name)
        }
        return record.model_copy(update=news)

    return replace(
        found, records=list(map(updated, found.records)), searches=found.searches + fetched.searches
    )


def _link_by_doi(records: list[Record]) -> None:
    """PubMed and Europe PMC list some preprints under an id each."""
    first: dict[str, Record] = {}
    for place, record in enumerate(records):
        if record.doi and (twin := first.setdefault(record.doi.lower(), record)) is not record:
            same_study = list(dict.fromkeys([*record.same_study, twin.id]))
            records[place] = record.model_copy(update={"same_study": same_study})
