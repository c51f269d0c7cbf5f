"""HPO ids in text, however they are spelt, and whether the words around them say that they are absent."""

import re
from typing import NamedTuple

from deepboner.research.genetics.ontology import Ontology

# Slack makes links of ids and their digits: <http://HP:0001250|HP:0001250>, HP:<tel:0001250|0001250>.
_CHAT_LINK = re.compile(r"<(?:https?|tel|hpo?):[^<>|\s]{0,200}\|([^<>]{1,200})>", re.IGNORECASE)
_MARKDOWN_LINK = re.compile(r"(?<=\d\])\(https?://[^()\s]{1,200}\)")
_ID = re.compile(
    r"(?:https?://[\w./#?=-]{1,100}[/=])?(?<![a-z0-9])hpo?(?::hp)?"
    r"(?:(?:\s?[:：]\s?|\\?_|%3a)([0-9]{1,12})|[ .-]?([0-9]{7}))(?![0-9])",
    re.IGNORECASE,
)
_CUE = r"no|not|without|w/o|absent|absence of|excluded?|excluding|negative(?: for)?|negated|denies|ruled out"
_TERMS = r"(?:hpo )?(?:terms?|findings?|features?|phenotypes?|symptoms?|signs?|ids?|hpo)"
_STATE = (
    rf"(?:(?:pertinent|{_TERMS}) )?"
    rf"(?:(?P<absent>(?:{_CUE}|negatives)(?: present| observed| seen)?)|present|observed|positives?|included)"
    rf"(?: {_TERMS})?"
)
# A heading opens a line or a clause, unlike the "no:" of "Case no: 12".
_HEADING = re.compile(
    rf"(?:^|(?<=[.;,]))[^\w\n]{{0,5}}{_STATE}[\"*_ ]{{0,3}}(?:[:=]|$)|\b(?:but|has|with|shows)\b|\.(?=\s)",
    re.IGNORECASE | re.MULTILINE,
)
_BEFORE = re.compile(
    rf"(?:\b(?P<cue>{_CUE})(?: any| \w{{1,10}} of|(?P<label>(?: [\w-]{{1,30}}){{1,4}}) ?[(\[])?|(?<!\w)[!¬])"
    r"[ \t(\[*_`]{0,4}\Z",
    re.IGNORECASE,
)
_AFTER = re.compile(
    r"[ \t)\]*_`\"]{0,4}[ \t:=,;|(\[–—-]{0,4}(?:is |was )?"
    r"(?:(?P<absent>absent|excluded|negative|negated|ruled out|no|not(?: present| observed| seen| found)?)"
    r"|present|observed|yes)[ \t\"]{0,4}(?:[)\],;.\n]|\Z)",
    re.IGNORECASE,
)
_LIST_CUES = ("without", "w/o", "absen", "exclu", "negat", "denies", "ruled")
_JOINED = re.compile(r"[\s)\],*_`]{0,6}(?:(?P<or>n?or)|and|&)?[\s(\[*_`]{0,6}", re.IGNORECASE)
_LABEL_GAP = r"[ \t\"'(\[)\]:,;|*_`–—-]{0,5}"
# Stands for an id in what the prose reader gets, so that "no HP:0001250, ataxia" does not negate ataxia.
_PLACEHOLDER = "item"


class Mention(NamedTuple):
    id: str
    """As HPO spells ids. It may be obsolete or unknown."""
    present: bool = True


def ids_in(text: str) -> list[str]:
    return [_spelt(match) for match in _ID.finditer(_unlinked(text))]


def split_ids(text: str, ontology: Ontology) -> tuple[list[Mention], str]:
    """The ids, and the prose that is left without them and their labels."""
    text = _unlinked(text).replace("\r\n", "\n").replace("\r", "\n").replace("\xa0", " ")
    ids: list[str] = []
    gaps: list[str] = []
    end = 0
    for match in _ID.finditer(text):
        ids.append(_spelt(match))
        gaps.append(text[end : match.start()])
        end = match.end()
    gaps.append(text[end:])
    for number, id in enumerate(ids):
        gaps[number : number + 2] = _without_label(gaps[number], gaps[number + 1], _labels(id, ontology))
    return _mentions(ids, gaps, ontology), _PLACEHOLDER.join(gaps)


def _mentions(ids: list[str], gaps: list[str], ontology: Ontology) -> list[Mention]:
    mentions = []
    under_absent_heading = in_absent_list = False
    stated = None
    for number, id in enumerate(ids):
        before = gaps[number][stated.end() :] if stated else gaps[number]
        for heading in _HEADING.finditer(before + _PLACEHOLDER):
            under_absent_heading = bool(heading["absent"])
        cue = _BEFORE.search(before[-160:])
        # In "Absent language (HP:0001344)" the word belongs to the finding.
        if (
            cue
            and cue["label"]
            and any(cue["cue"].lower() in n.lower().split() for n in _labels(id, ontology))
        ):
            cue = None
        if cue:
            in_absent_list = (cue["cue"] or "").lower().startswith(_LIST_CUES) or _ends_in_or(gaps, number)
        elif "\n" in before or not _JOINED.fullmatch(before):
            in_absent_list = False
        stated = _AFTER.match(gaps[number + 1] + _PLACEHOLDER * (number + 1 < len(ids)))
        is_absent = bool(stated["absent"] if stated else cue or in_absent_list or under_absent_heading)
        mentions.append(Mention(id, not is_absent))
    return mentions


def _ends_in_or(gaps: list[str], number: int) -> bool:
    """A bare "no" covers "A, B or C", but only the first of "A, B, C"."""
    for gap in gaps[number + 1 : number + 20]:
        if not (joined := _JOINED.fullmatch(gap)):
            return False
        if joined["or"]:
            return True
    return False


def _without_label(before: str, after: str, labels: list[str]) -> tuple[str, str]:
    for label in labels:
        if label.lower() not in f"{before[-200:]}{after[:200]}".lower():
            continue
        if found := re.match(rf"{_LABEL_GAP}{re.escape(label)}s?\b[\"')\]]?", after, re.IGNORECASE):
            return before, after[found.end() :]
        if found := re.search(rf"\b{re.escape(label)}s?{_LABEL_GAP}\Z", before[-200:], re.IGNORECASE):
            return before[: -len(found[0])], after
    return before, after


def _labels(id: str, ontology: Ontology) -> list[str]:
    if not (current := ontology.current(id)):
        return []
    term = ontology.terms[current]
    return sorted([term.name, *(synonym.text for synonym in term.synonyms)], key=len, reverse=True)


def _unlinked(text: str) -> str:
    return _MARKDOWN_LINK.sub("", _CHAT_LINK.sub(r"\1", text)).replace("\u200b", "")


def _spelt(match: re.Match[str]) -> str:
    return f"HP:{int(match[1] or match[2]):07}"
