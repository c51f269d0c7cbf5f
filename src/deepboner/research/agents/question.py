"""Understand a question without a model. Only the names of medical things are taken from it."""

import re

from deepboner.research.agents.question_words import aspects_in, is_filler, qualifiers_in
from deepboner.research.agents.roles import UnclearQuestion
from deepboner.research.evidence.classes import find_class
from deepboner.research.evidence.conditions import closest_condition, condition_concept, find_conditions
from deepboner.research.evidence.drugs import closest_drug, find_drugs
from deepboner.research.evidence.rare_names import find_rare_disease
from deepboner.research.plan import Concept, Plan, Shape
from deepboner.research.privacy import without_identifiers

LONGEST_QUESTION = 2000
EXAMPLE = "What existing drugs might help treat long COVID fatigue?"

_WORD = re.compile(r"[^\W_][\w'’-]*")
_TARGET = re.compile(
    r"\b(?:target(?:s|ing)?|inhibit(?:s|ing)?|block(?:s|ing)?|activat(?:es?|ing)|modulat(?:es?|ing)|acts? on"
    r"|(?:inhibitor|agonist|antagonist|blocker|activator|modulator)s? of) +(?P<after>[^?.,;!]{1,80})"
    r"|(?P<before>(?<![\w-])[\w-]{2,30})[ -](?:kinase |receptor )?"
    r"(?:inhibitor|agonist|antagonist|blocker|modulator)s?\b",
    re.IGNORECASE,
)
_PHARMACOLOGY = re.compile(
    r"drug|medic|compound|agent|therap|molecule|antibod|inhibit|agonist|modulator|pathway|receptor|kinase"
    r"|signall?ing|(?-i:\b[A-Z][A-Z-]+\d)",
    re.IGNORECASE,
)
_TARGET_NOUNS = re.compile(
    r"(?: (?:pathways?|signall?ing|receptors?|proteins?|axis|genes?))+$", re.IGNORECASE
)
_GREEK = {"alpha": "α", "beta": "β", "gamma": "γ", "kappa": "κ"}
_DISEASE_NOUN = re.compile(
    r"syndrome|disease|disorder|deficiency|infection|dystrophy|dysplasia|cancer|poisoning|injury",
    re.IGNORECASE,
)
_DISEASE_WORD = re.compile(
    r"\w{3,}(?:itis|[^n]osis|emia|pathy|[^r]oma|uria|plasia|trophy|algia)", re.IGNORECASE
)
_ADJECTIVE = re.compile(r"(?<![\w-])([a-z]{3,}(?:al|ic|ary|ive|ous|ar|ent|oid|ile)) $")
_SUBTYPE = re.compile(r"\b[\w]{2,20}-(?:induced|associated|related|mutant|mutated|positive|negative)\b")
_PERSONAL = re.compile(
    r"\b(?:should|can|could|may|do|shall) (?:i|my \w+) (?:\w+ )?(?:take|try|start|stop|use|switch|be on)\b"
    r"|\bfor (?:me|myself)\b|\bi (?:have|suffer|was diagnosed)\b(?! a (?:patient|question))"
    r"|\bmy (?:dose|symptoms)\b",
    re.IGNORECASE,
)
_WITHIN = re.compile(r"\b(?:in|with|after|of|from|due to|caused by|during)\b", re.IGNORECASE)
_ALREADY_TAKEN = re.compile(
    r"\b(?:other than|besides|apart from|except|instead of|alternatives? to|failed|despite|already on|beyond"
    r"|not respond(?:ing)? to|refractory to|resistant to|intolerant of|caused by|induced by)\b",
    re.IGNORECASE,
)


def understand(question: str) -> tuple[Plan, list[str]]:
    """Return the plan, and a sentence for each liberty taken with the wording."""
    if len(question) > LONGEST_QUESTION:
        raise UnclearQuestion(
            f"That question has {len(question):,} characters, and I take up to {LONGEST_QUESTION:,}. "
            "Name the condition, drug or target in a sentence or two."
        )
    question = without_identifiers(" ".join(question.split()))
    rare, question = _rare_disease(question)
    question, notices = respelt(question, conditions=rare is None)
    plan = Plan(
        condition=rare,
        personal=is_personal(question),
        approved_only=bool(re.search(r"(?<!not )\b(?:approved|licensed)\b(?! for)", question, re.IGNORECASE)),
    )
    rest = question
    if found := find_class(rest):
        plan.drug_class, rest = found[0], _blank(rest, found[1], found[2])
    elif _PHARMACOLOGY.search(rest) or find_conditions(rest, typed=True):
        plan.target, rest = _target(rest)
    narrower = [] if rare else _narrower_forms(rest)
    rest = _take_conditions(plan, rest, notices)
    plan.drugs = _drugs(rest)
    plan.aspect = plan.aspect or next(iter(aspects_in(rest)), None)
    if plan.condition is None and plan.aspect and plan.aspect.name not in ("prevention", "progression"):
        plan.condition, plan.aspect = plan.aspect, None
    plan.qualifiers = qualifiers_in(rest) + [Concept(name=name) for name in _SUBTYPE.findall(rest)]
    plan.qualifiers += narrower
    plan.shape = _shape(plan)
    return plan, notices


def _shape(plan: Plan) -> Shape:
    if len(plan.drugs) > 1 and plan.condition:
        return "comparison"
    if plan.drugs:
        return "drug_for_condition" if plan.condition else "uses_of_drug"
    if plan.target:
        return "target"
    if plan.drug_class:
        return "class"
    if plan.condition:
        return "condition"
    raise UnclearQuestion(
        "I could not find a condition, drug or target in that, so I have not searched. I research "
        f'biomedical questions, such as "{EXAMPLE}" If you named one, check its spelling.'
    )


def _rare_disease(text: str) -> tuple[Concept | None, str]:
    """A rare disease's name often holds a common one, and must not be taken for it."""
    mentions = find_conditions(text, typed=True)
    rest = text
    for mention in mentions:
        rest = _blank(rest, mention.start, mention.end)
    # The list takes a moment to load, and a plain question about one common condition has no use for it.
    if len(mentions) < 2 and all(is_filler(word) for word in _WORD.findall(rest)):
        return None, text
    span = find_rare_disease(text)
    if span is None or any(m.start <= span[0] and span[1] <= m.end for m in mentions):
        return None, text
    return Concept(name=text[span[0] : span[1]]), _blank(text, *span)


def _narrower_forms(text: str) -> list[Concept]:
    """Forms that the vocabulary lacks, such as "tophaceous gout", so that the adjective is not lost."""
    forms = []
    for mention in find_conditions(text, typed=True):
        adjective = _ADJECTIVE.search(text[max(0, mention.start - 40) : mention.start])
        if adjective and not is_filler(adjective[1]) and not qualifiers_in(adjective[1]):
            forms.append(Concept(name=adjective[0] + text[mention.start : mention.end]))
    return forms[:1]


def _take_conditions(plan: Plan, text: str, notices: list[str]) -> str:
    """Set the condition and the aspect, and return the text without them."""
    mentions = find_conditions(text, typed=True)
    if plan.condition is None and (unlisted := _unlisted_disease(text, [(m.start, m.end) for m in mentions])):
        plan.condition, text = Concept(name=text[unlisted[0] : unlisted[1]]), _blank(text, *unlisted)
        notices.append(f'"{plan.condition.name}" is not in my vocabulary, so I searched for it as typed.')
        mentions = find_conditions(text, typed=True)
    concepts = [condition_concept(text[m.start : m.end]) or m.concept for m in mentions]
    if plan.condition is None and mentions:
        diseases = [i for i, mention in enumerate(mentions) if not mention.symptom] or list(
            range(len(mentions))
        )
        main = diseases[0]
        # "Depression in Parkinson's disease" is about Parkinson's disease.
        if len(diseases) > 1 and _WITHIN.search(text[mentions[main].end : mentions[diseases[1]].start]):
            main = diseases[1]
        plan.condition = concepts[main]
    others = [concept for concept in concepts if plan.condition and concept.name != plan.condition.name]
    if others:
        plan.aspect = next(iter(aspects_in(others[0].name)), others[0])
    for mention in mentions:
        text = _blank(text, mention.start, mention.end)
    return text


def _unlisted_disease(text: str, known: list[tuple[int, int]]) -> tuple[int, int] | None:
    """Find a name such as "Xia-Gibbs syndrome", which is newer or rarer than the vocabulary."""
    words = list(_WORD.finditer(text))
    for last, word in enumerate(words):
        if any(start <= word.start() < end for start, end in known):
            continue
        is_noun = bool(_DISEASE_NOUN.fullmatch(word[0]))
        goes_on = _DISEASE_NOUN.match(text, word.end() + 1)
        if goes_on or not (is_noun or _DISEASE_WORD.fullmatch(word[0])):
            continue
        first = last
        while first and last - first < 3 and _belongs(words[first - 1], words[first], text):
            first -= 1
            # One capitalised word may be an eponym. Another before it may be a patient.
            if words[first][0].istitle():
                break
        inside = [(start, end) for start, end in known if words[first].start() <= start < word.start()]
        if (first < last or not is_noun) and not inside:
            return words[first].start(), word.end()
    return None


def _belongs(word: re.Match[str], following: re.Match[str], text: str) -> bool:
    is_possessor = word[0].endswith(("'s", "’s")) and not _DISEASE_NOUN.fullmatch(following[0])
    adjacent = text[word.end() : following.start()] == " "
    return adjacent and not is_possessor and not is_filler(word[0]) and not word[0].isdigit()


def _target(text: str) -> tuple[Concept | None, str]:
    for match in _TARGET.finditer(text):
        part = "after" if match["after"] else "before"
        phrase = re.sub(r"^(?:the|an?) ", "", match[part], flags=re.IGNORECASE)
        words: list[str] = []
        for word in phrase.split()[:4]:
            if is_filler(word):
                break
            words.append(word)
        name = _TARGET_NOUNS.sub("", " ".join(words))
        if name and not (find_conditions(name, typed=True) or aspects_in(name)):
            start = text.index(name, match.start(part))
            return Concept(name=name, synonyms=_spellings(name)), _blank(text, start, start + len(name))
    return None, text


def _spellings(name: str) -> list[str]:
    """Beta-amyloid is also written amyloid-beta and β-amyloid."""
    for spelt, letter in _GREEK.items():
        parts = re.split(r"[ -]+", name.replace(letter, f" {spelt} ").strip())
        if len(parts) == 2 and spelt in parts:
            noun = parts[1 - parts.index(spelt)]
            forms = [f"{spelt}-{noun}", f"{noun}-{spelt}", f"{letter}-{noun}", f"{noun}-{letter}"]
            return [form for form in forms if form != name and len(form) > 2]
    return []


def _drugs(text: str) -> list[str]:
    """Drugs that the question asks about, not those that it wants an alternative to."""
    cue = _ALREADY_TAKEN.search(text)
    asked = (
        mention.drug
        for mention in find_drugs(text)
        if not (cue and 0 <= mention.start - cue.end() < 50)
        and not text[mention.end :].startswith("-induced")
    )
    return list(dict.fromkeys(asked))


def respelt(text: str, *, conditions: bool = True) -> tuple[str, list[str]]:
    """Mend misspelt names, and say so. Text in double quotes is left as typed."""
    notices = []
    for length in (3, 2, 1):
        while slip := _first_slip(text, length, conditions=conditions):
            start, end, right = slip
            notices.append(f'I read "{text[start:end]}" as {right}.')
            text = text[:start] + right + text[end:]
            if len(notices) == 3:
                return text, notices
    return text, notices


def _first_slip(text: str, length: int, *, conditions: bool) -> tuple[int, int, str] | None:
    named = [(m.start, m.end) for m in find_conditions(text, typed=True)]
    known = named + [(m.start, m.end) for m in find_drugs(text)]
    known += [match.span() for match in re.finditer(r'["“][^"”]*["”]', text)]
    words = list(_WORD.finditer(text))[:60]
    for run in zip(*(words[i:] for i in range(length)), strict=False):
        start, end = run[0].start(), run[-1].end()
        new = [word for word in run if not any(a <= word.start() < b for a, b in known)]
        if not new or any(is_filler(word[0]) for word in run):
            continue
        phrase = text[start:end]
        right = closest_condition(phrase) if conditions and (length > 1 or not named) else None
        if right is None and length == 1 and len(phrase) > 6:
            right = closest_drug(phrase)
        if right and right.lower() != phrase.lower() and len(right.split()) <= length + 1:
            return start, end, right
    return None


def is_personal(text: str) -> bool:
    """The asker wants to know what they, or a relative, should take."""
    return bool(_PERSONAL.search(text))


def _blank(text: str, start: int, end: int) -> str:
    return text[:start] + "·" * (end - start) + text[end:]
