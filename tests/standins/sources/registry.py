"""Version 2 of ClinicalTrials.gov's API."""

from aiohttp import web

from tests.standins.sources.corpus import trial_id, without_possessive
from tests.standins.sources.syntax import QueryError, phrase, translate, years

_EVERYWHERE = "title conditions interventions details"
_SEARCH_AREAS = {
    "query.cond": "title conditions",
    "query.intr": "title interventions",
    "query.term": _EVERYWHERE,
    "filter.advanced": _EVERYWHERE,
}
_AREAS = {
    "InterventionType": "kinds",
    "InterventionName": "interventions",
    "Condition": "conditions",
    "Phase": "phase",
}
_OTHER_PARAMETERS = {
    "filter.overallStatus",
    "filter.ids",
    "fields",
    "sort",
    "countTotal",
    "pageSize",
    "pageToken",
}


def studies(corpus, params):
    if unknown := set(params) - set(_SEARCH_AREAS) - _OTHER_PARAMETERS:
        return web.Response(status=400, text=f"`{unknown.pop()}` is unknown parameter")
    try:
        clauses = [_essie(params[name], columns) for name, columns in _SEARCH_AREAS.items() if name in params]
    except QueryError as error:
        return web.Response(status=400, text=str(error))
    numbers = corpus.trial_index.search(" AND ".join(clauses)) if clauses else range(len(corpus.trials))
    trials = [
        corpus.trials[number]
        for number in (numbers if params.get("sort") == "@relevance" else sorted(numbers))
    ]
    for name, value_of in (("filter.ids", trial_id), ("filter.overallStatus", _status)):
        if name in params:
            allowed = params[name].replace("|", ",").split(",")
            trials = [trial for trial in trials if value_of(trial) in allowed]
    start = int(params.get("pageToken", 0))
    end = start + min(int(params.get("pageSize", 10)), 1000)
    answer = {"studies": trials[start:end]}
    if params.get("countTotal") == "true" and not start:
        answer["totalCount"] = len(trials)
    if end < len(trials):
        answer["nextPageToken"] = str(end)
    return web.json_response(answer)


def _essie(query, columns):
    def match(term):
        if term.field == "StartDate" and term.is_range:
            return years(term.text)
        if term.field and term.field not in _AREAS:
            raise QueryError(f"unknown area {term.field}")
        return phrase(without_possessive(term.text), _AREAS.get(term.field, columns))

    return translate(query, match)


def _status(trial):
    return trial["protocolSection"]["statusModule"]["overallStatus"]
