"""Gathers one patient's terms from ids, prose, term lists and phenopackets, and notes what was left out."""

import re
from collections.abc import Callable, Iterable

from deepboner.research.genetics.errors import CaseError
from deepboner.research.genetics.inputs.ids import Mention, ids_in, split_ids
from deepboner.research.genetics.inputs.phenopackets import read_phenopacket
from deepboner.research.genetics.inputs.tables import Entry, read_table
from deepboner.research.genetics.ontology import Ontology
from deepboner.research.genetics.phenotypes import PatientTerm, Sex
from deepboner.research.prose import listing

ProseReader = Callable[[str], list[PatientTerm]]

MAX_TERMS = 500
MAX_CHARACTERS = 200_000
MAX_LINES = 5_000
_MOST_NAMED = 10

_JSON = re.compile(r'\A[\s`\[]*(?:json\s*)?\{\s*"|"phenotypic_?features"', re.IGNORECASE)
# A word, or an initial as in "3yo F" and "Sex: M".
_SEX = (
    r"\b(?:{words})\b(?! (?:cousin|sibling|relative|twin))"
    r"|(?:^\d\d?|\d ?(?:y/?o|y|yrs?|mo)[ ,]{{0,2}}|\bsex: ?)(?-i:{initial})\b"
)
_SEX_WORDS: dict[Sex, re.Pattern[str]] = {
    "female": re.compile(_SEX.format(words="girl|woman|female|lady", initial="F"), re.IGNORECASE),
    "male": re.compile(_SEX.format(words="boy|man|male", initial="M"), re.IGNORECASE),
}
# The woman in "born at term to a healthy woman" is not the patient.
_END_OF_OPENING = re.compile(r"\.\s|\b(?:born|delivered)\b[^.]{0,40}\bto\b", re.IGNORECASE)


class Intake:
    def __init__(
        self, ontology: Ontology, read_name: ProseReader, read_prose: ProseReader | None = None
    ) -> None:
        self._ontology = ontology
        self._read_name = read_name
        self._read_prose = read_prose or read_name
        self._notices: list[str] = []
        self._unknown: list[str] = []
        self.terms: dict[str, PatientTerm] = {}
        self.sex: Sex | None = None

    @property
    def notices(self) -> list[str]:
        unknown = f"Not in HPO {self._ontology.version}, and left out: {_some(self._unknown)}."
        return [*([unknown] if self._unknown else []), *dict.fromkeys(self._notices)]

    def note(self, notice: str) -> None:
        self._notices.append(notice)

    def add_text(self, text: str) -> None:
        if _JSON.search(text):
            # It may have been pasted in a code block, or with words around it.
            start = max(text.find("{"), 0)
            end = text.rfind("}") + 1 or len(text)
            mentions, sex, notices = read_phenopacket(text[start:end])
            self.add_ids(mentions)
            self.sex = self.sex or sex
            self._notices += notices
            text = f"{text[:start]}\n{text[end:]}"
        if len(text) > MAX_CHARACTERS or max(text.count("\n"), text.count("\r")) > MAX_LINES:
            raise CaseError(
                f"A description or term list may have {MAX_CHARACTERS:,} characters and {MAX_LINES:,} lines."
            )
        if (entries := read_table(text)) is not None:
            self._add_table(entries)
        else:
            self._add_prose(text)

    def add_ids(self, mentions: Iterable[Mention]) -> None:
        ontology = self._ontology
        for given, present in mentions:
            id = ontology.current(given)
            if given in ontology.retired:
                options = [f"{other} {ontology.name(other)}" for other in ontology.retired[given]]
                advice = f" HPO suggests {listing(options, 'or')}." if options else ""
                self._notices.append(f"{given} is obsolete, has no replacement and was left out.{advice}")
            elif id is None:
                self._unknown.append(given)
            elif not ontology.is_phenotype(id):
                self._notices.append(f"{id} {ontology.name(id)} is not a clinical finding and was left out.")
            else:
                if id != given:
                    self._notices.append(f"{given} is now {id} {ontology.name(id)}.")
                self._add(PatientTerm(id=id, name=ontology.name(id), present=present))

    def _add_prose(self, text: str) -> None:
        mentions, prose = split_ids(text, self._ontology)
        self.add_ids(mentions)
        given = {self._ontology.current(mention.id) for mention in mentions}
        if re.search(r"[^\W\d_]{2}", prose.replace("item", "")):
            for term in self._read_prose(prose):
                if term.id not in given:
                    self._add(term)
        opening = _END_OF_OPENING.split(prose[:300])[0]
        sexes = [sex for sex, words in _SEX_WORDS.items() if words.search(opening)]
        self.sex = self.sex or (sexes[0] if len(sexes) == 1 else None)

    def _add_table(self, entries: list[Entry]) -> None:
        unread = []
        for row, text, present in entries:
            if present is None:
                continue
            if ids_in(text):
                self.add_ids(Mention(m.id, present and m.present) for m in split_ids(text, self._ontology)[0])
            elif terms := self._read_name(text):
                for term in terms:
                    self._add(term.model_copy(update={"present": present and term.present}))
            else:
                unread.append(str(row))
        if unknown := [str(entry.row) for entry in entries if entry.present is None]:
            self._notices.append(f"Rows marked neither present nor absent were left out: {_some(unknown)}.")
        if unread:
            self._notices.append(f"Rows in which no HPO term was found were left out: {_some(unread)}.")

    def _add(self, term: PatientTerm) -> None:
        known = self.terms.setdefault(term.id, term)
        if known.present != term.present:
            self.terms[term.id] = term if term.present else known
            self._notices.append(f"{term.name} was given as both present and absent, and counts as present.")
        if len(self.terms) > MAX_TERMS:
            raise CaseError(f"A case may have at most {MAX_TERMS} terms.")


def _some(names: list[str]) -> str:
    names = list(dict.fromkeys(names))
    more = [f"{len(names) - _MOST_NAMED} more"] if len(names) > _MOST_NAMED else []
    return listing([*names[:_MOST_NAMED], *more])
