"""Open Targets, as a real GraphQL server over the part of its schema that is asked for."""

from functools import cache

from aiohttp import web
from graphql import build_schema, graphql_sync

SCHEMA = """
type Query {
  meta: Meta!
  mapIds(queryTerms: [String!]!, entityNames: [String!]): Mappings!
  search(queryString: String!, entityNames: [String!], page: Pagination): Mapping!
  disease(efoId: String!): Disease
  target(ensemblId: String!): Target
  drugs(chemblIds: [String!]!): [Drug!]!
}
input Pagination { index: Int! size: Int! }
type Meta { dataVersion: Version! }
type Version { year: String! month: String! }
type Mappings { mappings: [Mapping!]! }
type Mapping { term: String! hits: [Hit!] }
type Hit { id: String! name: String! }
type Disease {
  id: String! name: String! ancestors: [String!]!
  associatedTargets(page: Pagination): Associations!
  similarEntities(entityNames: [String!], threshold: Float, size: Int): [Similarity!]!
}
type Similarity { object: Entity }
union Entity = Disease | Target | Drug
type Associations { rows: [Association!]! }
type Association { score: Float! target: Target! }
type Target {
  id: String! approvedSymbol: String! approvedName: String! drugAndClinicalCandidates: Candidates!
}
type Candidates { rows: [Candidate!]! }
type Candidate { maxClinicalStage: String! drug: Drug }
type Drug {
  id: String! name: String! maximumClinicalStage: String! parentMolecule: Drug
  mechanismsOfAction: Mechanisms drugWarnings: [Warning!]!
}
type Mechanisms { rows: [Mechanism!]! }
type Mechanism { mechanismOfAction: String! targets: [Target!]! }
type Warning { warningType: String! toxicityClass: String country: String year: Int }
"""

_schema = cache(build_schema)


def answer(corpus, params, schema):
    result = graphql_sync(
        _schema(schema), params["query"], _root(corpus), variable_values=params.get("variables")
    )
    return web.json_response(result.formatted, status=400 if result.data is None else 200)


def _root(corpus):
    targets = {entry["symbol"]: _target(entry) for entry in corpus.targets}
    drugs = {entry["name"]: _drug(entry) for entry in corpus.drugs}
    for entry in corpus.targets:
        target = targets[entry["symbol"]]
        for name, mechanism in entry["drugs"].items():
            drug = drugs.setdefault(name, _drug({"name": name}))
            drug["mechanismsOfAction"]["rows"].append({"mechanismOfAction": mechanism, "targets": [target]})
            row = {"maxClinicalStage": drug["maximumClinicalStage"], "drug": drug}
            target["drugAndClinicalCandidates"]["rows"].append(row)
    diseases = [_disease(entry, targets) for entry in corpus.diseases]
    entities = {"target": list(targets.values()), "drug": list(drugs.values()), "disease": diseases}

    def named(kind, text):
        return [entity for entity in entities[kind] if text.lower() in entity["names"]]

    def containing(kind, text):
        return [entity for entity in entities[kind] if any(text.lower() in name for name in entity["names"])]

    def with_id(kind, id_):
        return next((entity for entity in entities[kind] if entity["id"] == id_), None)

    return {
        "meta": {"dataVersion": {"year": "26", "month": "09"}},
        "mapIds": lambda _, queryTerms, entityNames: {
            "mappings": [{"term": term, "hits": named(entityNames[0], term)} for term in queryTerms]
        },
        "search": lambda _, queryString, entityNames, page: {"hits": containing(entityNames[0], queryString)},
        "disease": lambda _, efoId: with_id("disease", efoId),
        "target": lambda _, ensemblId: with_id("target", ensemblId),
        "drugs": lambda _, chemblIds: [drug for drug in drugs.values() if drug["id"] in chemblIds],
    }


def _entity(prefix, name, synonyms=()):
    id_ = prefix + "".join(filter(str.isalnum, name.upper()))
    return {"id": id_, "name": name, "names": [text.lower() for text in (name, *synonyms)]}


def _target(entry):
    return _entity("ENSG_", entry["symbol"], [entry["name"], *entry.get("synonyms", [])]) | {
        "approvedSymbol": entry["symbol"],
        "approvedName": entry["name"],
        "drugAndClinicalCandidates": {"rows": []},
    }


def _drug(entry):
    return _entity("CHEMBL_", entry["name"].upper()) | {
        "maximumClinicalStage": "APPROVAL" if entry.get("approved") else "PHASE_2",
        "mechanismsOfAction": {"rows": []},
        "drugWarnings": [{"warningType": "Withdrawn", **entry["withdrawn"]}] if "withdrawn" in entry else [],
    }


def _disease(entry, targets):
    rows = [{"score": score, "target": targets[symbol]} for symbol, score in entry["targets"].items()]
    # As in the real service, the disease most similar to one is itself.
    similar = [_entity("MONDO_", name) for name in (entry["name"], *entry.get("similar", []))]
    return _entity("MONDO_", entry["name"], entry.get("synonyms", [])) | {
        "ancestors": [],
        "associatedTargets": {"rows": rows},
        "similarEntities": [{"object": {"__typename": "Disease", **other}} for other in similar],
    }
