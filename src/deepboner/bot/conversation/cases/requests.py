"""What a message asks of a case, and whether it is meant for the bot. It is quick, and needs no HPO."""

import re
from dataclasses import dataclass, field

from deepboner.bot.conversation.cases.uploads import is_patient_file
from deepboner.bot.conversation.cases.wording import forms, names, pattern
from deepboner.bot.conversation.intents import intent_of, is_addressed
from deepboner.bot.conversation.phrases import word_pattern
from deepboner.bot.messages import Incoming
from deepboner.bot.store.sessions import Session
from deepboner.research.evidence.conditions import find_conditions
from deepboner.research.evidence.drugs import find_drugs
from deepboner.research.followup.asking import places_in
from deepboner.research.genetics.inputs.ids import ids_in

_LONGEST_REQUEST = 400
_MOST_WORDS_UNADDRESSED = 25
_OF_THE_PATIENT = re.compile(r"\b(?:s?he|his|her|him)\b", re.IGNORECASE)
_SYMBOL_WITH_DIGIT = re.compile(r"\b(?!nct|hp)[a-z]{2,7}\d[a-z\d]{0,5}\b", re.IGNORECASE)
_POLITE = re.compile(r"\b(?:can|could|would) (?:you|we)\b", re.IGNORECASE)
_ASKING_FOR_ADVICE = re.compile(r"\b(?:should|can|could|do|would) (?:i|we)\b", re.IGNORECASE)
_ABOUT_A_CASE = re.compile(
    r"\b(?:gene|finding|sign|feature|term|variant|diagnos|disease|syndrome)", re.IGNORECASE
)


@dataclass(frozen=True)
class Edit:
    verb: str
    """A name under `edits` in `wording.toml`."""
    terms: str
    instead: str = ""


@dataclass(frozen=True)
class Request:
    action: str
    """`edit`, `files`, a name under `questions` in `wording.toml`, or `other`."""
    text: str
    edits: list[Edit] = field(default_factory=list)


def request_of(message: Incoming) -> Request:
    text = message.text.strip().replace("’", "'")
    if message.uploads:
        return Request("files", text)
    if len(text) > _LONGEST_REQUEST:
        return Request("other", text)
    # "She also has ataxia. Which genes now?" is answered by the edit.
    is_of_drugs = pattern("opening", "asks_for_drugs").search(text)
    stated = _bare(text if is_of_drugs else pattern("clauses", "closing_question").sub("", text))
    # "Could you add ataxia?" asks for it, and "no seizures?" only wonders.
    is_question = text.endswith("?") and stated == _bare(text) and not _POLITE.search(text)
    edits = [_edit(clause) for clause in pattern("clauses", "break").split(stated)]
    if all(edits) and not is_question:
        return Request("edit", stated, list(filter(None, edits)))
    said = _bare(text)
    asked = (name for name in names("questions") if pattern("questions", name).search(said))
    return Request(next(asked, "other"), said)


def is_for_case(message: Incoming, session: Session) -> bool:
    """For a message that does not mention the bot. Doubt means no: colleagues' talk is not stored."""
    if is_addressed(message):
        return True
    if message.mentions_others:
        return False
    request = request_of(message)
    if request.action == "files":
        return _offers_files(message)
    if len(request.text.split()) > _MOST_WORDS_UNADDRESSED or _is_among_colleagues(request.text):
        return False
    if request.action == "edit":
        return all(is_about_findings(edit, session) for edit in request.edits)
    intent = intent_of(message)
    if intent.plain and intent.action in ("status", "sources", "undo", "export"):
        return True
    return _asks_the_bot(request, message.text, session)


def is_about_findings(edit: Edit, session: Session) -> bool:
    terms = edit.terms
    if find_drugs(terms) or word_pattern("evidence").search(terms.lower()):
        return False
    if edit.verb == "sex" or ids_in(terms) or pattern("clauses", "variants").match(terms):
        return True
    words = re.findall(r"[^\W\d_]+", terms.lower())
    held = set(session.memory.get("words", []))
    return (bool(words) and held.issuperset(word.removesuffix("s") for word in words)) or bool(
        any(map(pattern("talk", "clinical").fullmatch, words)) or find_conditions(terms)
    )


def ranked_in(text: str, session: Session) -> list[str]:
    """The case's leading genes that the text names, in any letter case."""
    genes = {gene.upper(): gene for gene in session.memory.get("genes", [])}
    return [genes[word] for word in re.findall(r"[\w-]+", text.upper()) if word in genes]


def _edit(clause: str) -> Edit | None:
    clause = " ".join(_bare(clause).split())
    for verb in names("edits"):
        for form in forms("edits", verb):
            if found := form.fullmatch(clause):
                article = pattern("clauses", "article").match(found["terms"])
                terms = found["terms"][article.end() if article else 0 :]
                return Edit(verb, terms.strip('"“”`*'), found.groupdict().get("instead", ""))
    return None


def _bare(text: str) -> str:
    lead_in = pattern("clauses", "lead_in").match(text := text.strip())
    return pattern("clauses", "tail").sub("", text[lead_in.end() if lead_in else 0 :])


def _offers_files(message: Incoming) -> bool:
    if all(map(is_patient_file, message.uploads)):
        return True
    text = message.text.strip()[:_LONGEST_REQUEST]
    are_lists = all(
        upload.name.lower().endswith((".txt", ".csv", ".tsv", ".json")) for upload in message.uploads
    )
    return are_lists and (not text or bool(re.search(r"\b(?:hpo|terms|phenopacket|findings)\b", text, re.I)))


def _is_among_colleagues(text: str) -> bool:
    text = word_pattern("impersonal").sub(
        "", _ASKING_FOR_ADVICE.sub("", _OF_THE_PATIENT.sub("", text.lower()))
    )
    text = re.sub(r"\b(?:send|give|show) (?:me|us)\b|\bour (?:patient|proband)", "", text)
    return bool(word_pattern("people").search(text) or word_pattern("office").search(text))


def _asks_the_bot(request: Request, written: str, session: Session) -> bool:
    text = request.text
    is_curt = bool(
        re.match(r"(?:show|list|explain|compare|find|research|export|tell|why|what|which)\b", text, re.I)
    )
    is_asked = is_curt or written.rstrip().endswith("?") or len(text.split()) <= 3
    names_a_gene = bool(ranked_in(text, session) or _SYMBOL_WITH_DIGIT.search(text))
    match request.action:
        case "why" if re.match(r"why|compare|explain", text, re.I) and places_in(text, 10):
            return True
        case "why":
            return is_asked and (
                names_a_gene or bool(re.match(r"why\b", text, re.I) and find_conditions(text))
            )
        case "treatments":
            # "What medication is she on?" is for whoever knows the patient.
            seeks = re.search(r"\b(?:for|might|could|repurpos\w+|options|exist\w*|available)\b", text, re.I)
            is_sought = names_a_gene or bool(seeks) or len(text.split()) <= 2
            return is_sought and (is_asked or bool(re.match(r"(?:treatments?|drugs) for\b", text, re.I)))
        case "unasked":
            seeks = re.search(r"look(?:ing)? for|check|examine|separate|distinguish|apart", text, re.I)
            return is_asked and bool(seeks or names_a_gene or _ABOUT_A_CASE.search(text))
        case "other":
            return names_a_gene and written.rstrip().endswith("?") and len(text.split()) <= 3
        case _:
            return is_asked or request.action == "export"
