"""Answers about how a study was done, in its own sentences. Another search would not add to them."""

import re
from functools import cache

from deepboner.research.evidence.findings import Candidate
from deepboner.research.evidence.records import Record
from deepboner.research.followup.draft import Draft
from deepboner.research.followup.passages import quotable
from deepboner.research.report.citations import cite
from deepboner.research.report.wording import shorten, study
from deepboner.research.wordlists import rows

_MOST_STUDIES = 3
_MOST_READ = 8


@cache
def known() -> dict[str, tuple[str, re.Pattern[str]]]:
    listed = rows(__file__, "details.txt")
    return {topic: (noun, re.compile("|".join(parts), re.IGNORECASE)) for topic, noun, *parts in listed}


def detail(topic: str, draft: Draft, candidates: list[Candidate]) -> None:
    noun, sign = known()[topic]
    for candidate in candidates[:_MOST_STUDIES]:
        studies = draft.shortlist.studies(candidate)[:_MOST_READ]
        said = [(f, text) for f in studies if (text := _sentence(draft.shortlist.records[f.record], sign))]
        for finding, text in said[: _MOST_STUDIES if len(candidates) == 1 else 1]:
            draft.say(draft.name(candidate), f", {study(finding)}:")
            draft.quote(finding.record, text)
        if studies and not said:
            cited = draft.cited(*(finding.record for finding in studies[:_MOST_STUDIES]))
            draft.say(draft.name(candidate), f": no study's text that I hold states {noun}", *cited, ".")


def conclusion(draft: Draft, record: Record) -> None:
    """For a record that no grade rests on."""
    draft.say(cite(record), f", “{shorten(record.title, 160)}”, counts toward no grade here.")
    if not record.retracted:
        for _, text in [pair for pair in quotable(record) if pair[1] != record.title][-1:]:
            draft.quote(record.id, text)


def _sentence(record: Record, sign: re.Pattern[str]) -> str | None:
    matches = [(section != "methods", text) for section, text in quotable(record) if sign.search(text)]
    return min(matches, key=lambda match: (match[1] == record.title, match[0]))[1] if matches else None
