"""Take what could identify a patient out of a question, before a source, a model or a title sees it."""

import re
from collections.abc import Iterator

from deepboner.research.agents.question_words import aspects_in, is_filler, qualifiers_in
from deepboner.research.evidence.classes import find_class
from deepboner.research.evidence.conditions import closest_condition, find_conditions
from deepboner.research.evidence.drugs import closest_drug, find_drugs
from deepboner.research.wordlists import words

REMOVED = "[removed]"

_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}\.?"
_DAY = r"\d{1,2}(?:st|nd|rd|th)?"
_BIRTH = r"born|dob|d\.o\.b|date\ of\ birth|birth\ ?(?:date|day)"
_RECORD = r"""
      mrn|nhs|ssn|nhi|ahv|record|chart|medicare|mr(?=\ ?\#)|(?<!trial\ )(?<!pubmed\ )id
    | (?:hospital|patient|case|file|unit|ur|account|insurance|passport)(?=\ ?(?:number|no\b|\#))
"""
_NUMBERS = re.compile(
    rf"""
      \b(?:{_BIRTH})\b\W{{0,3}}(?:(?:in|on|is|was|the)\ ){{0,2}}
        (?:{_MONTH}|{_DAY}\b|\d{{4,8}}\b)
        (?:(?:[ ,./'’-]|\ of\ ){{0,2}}(?:{_MONTH}|\d{{4}}\b|{_DAY}\b|\d\d(?={_MONTH}))){{0,2}}
    | \b\d{{1,4}}[./-]\d{{1,2}}[./-]\d{{1,4}}\b(?!\ ?mg)
    | \b{_DAY}[ ./-]{{0,2}}(?:of\ )?{_MONTH},?[ /-]?\d{{2,4}}\b
    | \b{_MONTH}\ {_DAY},?\ \d{{4}}\b
    | \b(?:{_RECORD})(?:\ ?(?:number|no))?(?:\ is)?\W{{0,3}}
        [a-z-]{{0,4}}\d[\d/-]{{2,20}}(?:\ \d{{2,6}}\b){{0,3}}\w{{0,20}}
    | (?<![\w:./-])(?<!pmid\ )(?<!pmid:\ )(?!nct|rs|pmc)[a-z]{{0,2}}\d{{6,}}[a-z]?\b
    | (?:\+\d{{1,3}}\ ?)?\(?\b\d{{2,4}}\)?[ .-]\d{{2,4}}[ .-]\d{{4}}\b
    | (?<![\w.+-])[\w.+-]{{1,64}}@[\w.-]{{1,255}}
    | \b\d{{1,5}}\ (?:[^\W\d_]{{2,20}}\ ){{1,2}}(?:street|road|avenue|lane|boulevard)\b
    """,
    re.IGNORECASE | re.VERBOSE,
)
_WORD = re.compile(r"(?<![\w\[-])[^\W\d_]{1,40}(?:(?:-|['’](?!s\b))[^\W\d_]{1,40}){0,3}(?![\w-])")
_KIN = (
    "patient|pt|son|daughter|wife|husband|mother|father|mum|mom|dad|brother|sister|child|baby|friend|proband"
)
# What stands before or after a name. The first two give away a name in lower case as well.
_INTRODUCES = re.compile(
    rf"""(?: (?-i:\b(?:[Mm]rs?|MRS|Ms|Miss|Mx))\.? | \bms\. | \b(?:sur)?name(?:\ is|'s|\ ?[:=])
           | \b(?:patient|pt)\ ?:
           | \b(?:{_KIN}|girl|boy|man|woman|lady|old),?\ (?:named|called) | \b(?:my|our)\ (?:{_KIN}),?
         )\ {{0,2}}["“(]?$""",
    re.IGNORECASE | re.VERBOSE,
)
_PARTICULARS = re.compile(
    r"[ ,(;-]{1,4}(?:\[removed\]|aged? \d|\d{1,3}[ -]?(?:y/?o|y|yrs?|years?[ -]old|[mf])\b)"
    r"|(?:, | \()\d{1,2}[,)]",
    re.IGNORECASE,
)
_AFTER_KIN = re.compile(rf"\b(?:{_KIN}|named|called),? $", re.IGNORECASE)
_IS_SUBJECT = re.compile(r",? (?:has|had|is an?|is \d|was|who|presents|presented|suffers)\b", re.IGNORECASE)
_IS_HELPED = re.compile(r"\b(?:for|helps?|treat|give|offer|in) $", re.IGNORECASE)
_NAMES_A_THING = re.compile(
    r"(?:['’]s)? (?:syndrome|disease|disorder|dystrophy|dysplasia|deficiency|trial|study|et al|scale|score"
    r"|criteria|pathway|receptor|inhibit|agonist|antagonist|protein|kinase|signal|virus|cells?\b"
    r"|\(?(?:19|20)\d\d\)?(?!\S*\d))",
    re.IGNORECASE,
)
_TECHNICAL = re.compile(
    r"\w{4,}(?:tion|sion|ive|ical|ity|osis|itis|pathy|emia|ase|ment|ous|ary|ing|ized|ated)s?"
)
_PATIENT = re.compile(
    rf"\b(?:(?:my|our|this) (?:\w+ )?(?:{_KIN})\b"
    r"|(?:a|the) (?:proband|girl|boy|woman|man|baby|toddler|neonate)\b"
    r"|\d{1,3}[ -]?(?:y/?o|y\.o|(?:year|yr|month|week|day)s?[ -]old)\b"
    r"|\baged? \d{1,3}\b(?! (?:and|or|to)\b|[-–+])"
    r"|\bs?he (?:has|had|is|was)\b|present(?:s|ed) with\b)",
    re.IGNORECASE,
)
_LONGEST_NAME = 4

Word = re.Match[str]


def without_identifiers(text: str) -> str:
    """Replace dates, record and phone numbers, addresses and what look like people's names."""
    codes = {text[mention.start : mention.end] for mention in find_drugs(text)}
    text = _NUMBERS.sub(lambda number: number[0] if number[0] in codes else REMOVED, text)
    runs = list(_runs(text))
    names = {word[0].casefold() for run in runs for word in _name_in(run, text)}
    starts = {word.start() for run in runs for word in run if word[0].casefold() in names}
    text = _WORD.sub(lambda word: REMOVED if word.start() in starts else word[0], text)
    return re.sub(r"\[removed\](?:[ ,.]{1,2}\[removed\])+", REMOVED, text)


def has_identifiers(text: str) -> bool:
    return REMOVED in without_identifiers(text)


def describes_a_patient(text: str) -> bool:
    return bool(_PATIENT.search(text))


def for_hosted_model(text: str) -> str:
    """A question about one person keeps only the words of a vocabulary, since no rule finds every name."""
    public = without_identifiers(text)
    if REMOVED not in public and not describes_a_patient(text):
        return public
    medical = _medical(public)
    listed = {
        term.lower() for concept in aspects_in(public) + qualifiers_in(public) for term in concept.terms
    }
    return " ".join(
        word[0]
        for word in re.finditer(r"(?<![\w\[])\w[\w'’-]*", public)
        if word.start() in medical or word[0].lower() in listed or _is_ordinary(word[0])
    )


def _runs(text: str) -> Iterator[list[Word]]:
    """Neighbouring words that no vocabulary accounts for."""
    medical = _medical(text)
    run: list[Word] = []
    for word in _WORD.finditer(text):
        # "Mr Parkinson" and "Mrs May" are people.
        is_titled = word[0].istitle() and _before(word, text).endswith(
            ("Mr ", "Mr. ", "Mrs ", "Mrs. ", "Ms ")
        )
        if not is_titled and (word.start() in medical or _is_ordinary(word[0])):
            continue
        if run and not re.fullmatch(r"[,.]? (?:[A-Z]\.? )?", text[run[-1].end() : word.start()]):
            yield run
            run = []
        run.append(word)
    if run:
        yield run


def _name_in(run: list[Word], text: str) -> list[Word]:
    before, end = _before(run[0], text), run[-1].end()
    capitalised = [word for word in run if word[0][0].isupper()]
    plain = [word for word in run if not _TECHNICAL.fullmatch(word[0].lower())]
    if _INTRODUCES.search(before) and (run[0] in plain or run[0] in capitalised):
        return (capitalised if run[0] in capitalised else plain)[:_LONGEST_NAME]
    if _NAMES_A_THING.match(text, end):
        return capitalised[:-3]
    is_subject = bool(_IS_SUBJECT.match(text, end))
    if _PARTICULARS.match(text, end) or (is_subject and _AFTER_KIN.search(before)):
        return (capitalised if run[-1] in capitalised else plain)[-_LONGEST_NAME:]
    if before.rstrip(" ,;:)-").endswith(REMOVED) and is_subject:
        return plain[:_LONGEST_NAME]
    # A short word in capitals is an abbreviation.
    proper = [word for word in capitalised if word in plain and (len(word[0]) > 4 or not word[0].isupper())]
    if len(proper) > 1 and _stand_together(proper, text):
        return [word for word in run if proper[0].start() <= word.start() <= proper[-1].start()]
    if len(proper) != 1 or proper[0][0].isupper():
        return []
    is_owner = bool(re.match(r"['’]s ", text[end : end + 3]))
    is_helped = bool(_IS_HELPED.search(before)) and text.startswith(" with ", end)
    is_cued = (proper[0] is run[0] and bool(_AFTER_KIN.search(before))) or (
        proper[0] is run[-1] and (is_subject or is_owner or is_helped)
    )
    return proper if is_cued and not _is_misspelt_term(proper[0][0]) else []


def _stand_together(names: list[Word], text: str) -> bool:
    """With nothing between them but an initial or a particle such as "van der"."""
    between = text[names[0].end() : names[1].start()]
    return bool(re.fullmatch(r",? (?:[A-Z]\.? |[a-z]{2,3} ){0,2}", between))


def _before(word: Word, text: str) -> str:
    return text[max(word.start() - 40, 0) : word.start()]


def _is_misspelt_term(word: str) -> bool:
    return len(word) > 6 and bool(closest_drug(word) or closest_condition(f"{word} disease"))


def _is_ordinary(word: str) -> bool:
    return is_filler(word) or word.lower() in words(__file__, "not_names.txt")


def _medical(text: str) -> set[int]:
    """Every position that lies within the name of a condition, a drug or a class of drugs."""
    spans = [(m.start, m.end) for m in find_conditions(text, typed=True)]
    spans += [(m.start, m.end) for m in find_drugs(text)]
    spans += [found[1:]] if (found := find_class(text)) else []
    return {at for start, end in spans for at in range(start, end)}
