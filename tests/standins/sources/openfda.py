"""openFDA's drug endpoints."""

import re
from collections import Counter
from functools import lru_cache

from aiohttp import web

from tests.standins.sources.syntax import NOTHING, Index, QueryError, phrase, translate

_FIELDS = {
    "openfda.generic_name": "name",
    "openfda.substance_name": "name",
    "products.active_ingredients.name": "name",
    "patient.drug.openfda.generic_name": "name",
    "patient.drug.medicinalproduct": "name",
    "openfda.application_number": "application",
    "submissions.submission_status": "status",
}
_PARAMETERS = {"search", "count", "sort", "limit", "skip", "api_key", "endpoint"}


def drug(corpus, params):
    if set(params) - _PARAMETERS or not params["search"].isascii() or int(params.get("limit", 1)) > 1000:
        return _error(400, "BAD_REQUEST", "The request is not valid.")
    try:
        expression = translate(params["search"], _match, implied="OR")
    except QueryError:
        return _error(500, "SERVER_ERROR", "The search could not be parsed.")
    entries, index = _indexed(corpus, params["endpoint"])
    results = [entries[number][1] for number in index.search(expression)]
    if not results:
        return _error(404, "NOT_FOUND", "No matches found!")
    if "count" in params:
        return _count(results, params["count"], int(params.get("limit", 100)))
    if params.get("sort") == "effective_time:desc":
        results.sort(key=lambda label: label["effective_time"], reverse=True)
    meta = {"results": {"total": len(results)}}
    return web.json_response({"meta": meta, "results": results[: int(params.get("limit", 1))]})


def _indexed(corpus, endpoint):
    if endpoint == "drugsfda":
        return _indexed_applications(corpus, len(corpus.drugs))
    return _with_index(_labels(corpus) if endpoint == "label" else _events(corpus))


@lru_cache(maxsize=2)
def _indexed_applications(corpus, _size):
    """Indexing thousands of them for each request would hold up every other answer."""
    return _with_index(_applications(corpus))


def _with_index(entries):
    entries = list(entries)
    return entries, Index("name application status", (row for row, _ in entries))


def _match(term):
    return phrase(term.text, _FIELDS[term.field]) if term.field in _FIELDS else NOTHING


def _count(results, field, limit):
    counts = Counter()
    for result in results:
        if field == "patient.reaction.reactionmeddrapt.exact":
            counts.update({term.upper(): reports for term, reports in result.items()})
        elif field == "products.active_ingredients.name.exact":
            counts.update(
                part["name"] for product in result["products"] for part in product["active_ingredients"]
            )
        else:
            return _error(404, "NOT_FOUND", "Nothing to count")
    rows = [{"term": term, "count": count} for term, count in counts.most_common(limit)]
    return web.json_response({"meta": {}, "results": rows})


def _applications(corpus):
    for number, entry in enumerate(corpus.drugs):
        if entry.get("approved"):
            names = [name.strip().upper() for text in _ingredients(entry) for name in re.split("[;/]", text)]
            application = {
                "application_number": f"NDA{number:06}",
                "submissions": [{"submission_type": "ORIG", "submission_status": "AP"}],
                "products": [{"active_ingredients": [{"name": name}]} for name in names],
            }
            yield [names, application["application_number"], "AP"], application


def _labels(corpus):
    for entry in corpus.drugs:
        for number, sections in enumerate(entry.get("labels", [])):
            name = sections.get("generic_name", _ingredients(entry)[0]).upper()
            names = {
                "generic_name": [name],
                "substance_name": name.split(" AND "),
                "brand_name": [sections.get("brand_name", name)],
                "application_number": [sections.get("application_number", "NDA999999")],
                "route": [sections.get("route", "ORAL")],
            }
            label = {key: [text] for key, text in sections.items() if key not in names}
            label |= {"set_id": f"invented-{entry['name'].replace(' ', '-')}-{number}", "openfda": names}
            label["effective_time"] = sections.get("effective_time", "20250101")
            yield [name, names["application_number"], ""], label


def _events(corpus):
    return (([entry["name"], "", ""], entry["events"]) for entry in corpus.drugs if "events" in entry)


def _ingredients(entry):
    return entry.get("ingredients", [entry["name"]])


def _error(status, code, message):
    return web.json_response({"error": {"code": code, "message": message}}, status=status)
