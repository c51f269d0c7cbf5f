"""Direction of effect from a whole abstract, given the outcome and the two arms (Evidence Inference).

The product's reader says what each clause means. Only the choice of the clause, and telling the two
given arms apart, are done here: many of the arms are not drugs.
"""

import re
from collections import defaultdict
from pathlib import Path

from benchmarks.quality.corpus import abstracts, lines, record_of
from benchmarks.quality.intervals import Row, mean_with_interval
from deepboner.research.evidence.claims import is_aim
from deepboner.research.evidence.clauses import Clause, clauses, mask_brackets
from deepboner.research.evidence.movements import OPPOSITE
from deepboner.research.evidence.outcomes import content_words, polarity
from deepboner.research.evidence.paper import Paper
from deepboner.research.evidence.wording import cue, fold

_LABELS = {"up": "increased", "down": "decreased", "same": "no_difference", "alike": "no_difference"}
_LEAST_OVERLAP = 0.5


def measure(data: Path) -> list[Row]:
    prompts = lines(data, "effect_direction.dev.jsonl")
    answers = {p["id"]: answer(Paper(record_of(abstracts(data)[p["pmid"]])), p)[0] for p in prompts}
    rows = []
    for name, chosen in (("all", prompts), ("held-out half", [p for p in prompts if is_held_out(p)])):
        by_article = defaultdict(list)
        for prompt in (prompt for prompt in chosen if answers[prompt["id"]]):
            by_article[prompt["split_key"]].append(float(answers[prompt["id"]] == prompt["label"]))
        answered = sum(map(len, by_article.values())) / len(chosen)
        figure = f"{mean_with_interval(list(by_article.values()))}, answering {answered:.0%}"
        baseline = "0.44 by majority; 0.70 by cues given the sentence"
        rows.append(Row(f"Direction of effect, {name} ({len(chosen)})", figure, baseline, "0.82 at 70%"))
    return rows


def is_held_out(prompt: dict) -> bool:
    return int(prompt["pmid"]) % 2 == 1


def answer(paper: Paper, prompt: dict) -> tuple[str | None, str]:
    """The label, and the clause that it was read from."""
    short = _abbreviations(paper.text)
    outcome = _words(re.sub(r"\([A-Z][\w-]+\)", "", prompt["outcome"]), short)
    treatment, comparator = _words(prompt["intervention"], short), _words(prompt["comparator"], short)
    arms = treatment - comparator, comparator - treatment
    read = []
    for sentence in paper.reported:
        text = paper.words(sentence)
        if is_aim(text) or cue("changes.at_start").search(text):
            continue
        for clause in clauses(text):
            words = _words(sentence.text[clause.start : clause.end], short)
            overlap = len(outcome & words) / max(len(outcome), 1)
            if clause.movement and overlap >= _LEAST_OVERLAP:
                label = _label(sentence.text, clause, fold(prompt["outcome"]), arms, short)
                score = overlap + 0.15 * _compares(text, clause) - 0.1 * (sentence.section == "title")
                read.append((score, label, sentence.text[clause.start : clause.end]))
    if not read:
        return None, ""
    best = max(read, key=lambda item: item[0])
    rivals = {label for score, label, _ in read if score == best[0] and label}
    return best[1] if len(rivals) == 1 else None, best[2]


def _compares(text: str, clause: Clause) -> bool:
    return bool(clause.reference or cue("changes.between").search(text, clause.start, clause.end))


def _label(sentence: str, clause: Clause, outcome: str, arms: tuple[set, set], short: dict) -> str | None:
    movement = clause.movement
    stated = fold(sentence[clause.verb[1] : clause.end])
    if movement in ("better", "worse"):
        # The labels say whether the measure rose, so "better" needs to know which way is better.
        lowers = cue("changes.down").search(stated)
        wanted = 1 if cue("changes.better").search(outcome) else -1 if lowers else polarity(outcome)
        if not wanted:
            return None
        movement = "up" if (wanted > 0) == (movement == "better") else "down"
    if (
        movement in OPPOSITE
        and cue("changes.down").search(outcome)
        and cue("changes.down").search(fold(sentence))
    ):
        movement = OPPOSITE[movement]
    if movement in OPPOSITE and _is_reversed(sentence, clause, arms, short):
        movement = OPPOSITE[movement]
    return _LABELS[movement]


def _is_reversed(sentence: str, clause: Clause, arms: tuple[set, set], short: dict) -> bool:
    """Whether the clause is about the comparator."""
    sentence = mask_brackets(sentence)
    start, end = clause.reference or (clause.end, clause.end)
    subject = _words(sentence[clause.start : start] + " " + sentence[end : clause.end], short)
    reference = _words(sentence[start:end], short)

    def leaning(words: set) -> float:
        return len(words & arms[0]) / max(len(arms[0]), 1) - len(words & arms[1]) / max(len(arms[1]), 1)

    return leaning(subject) < leaning(reference)


def _abbreviations(text: str) -> dict[str, str]:
    found = {}
    for match in re.finditer(r"\(([A-Z][\w-]{1,7})[);,]", text):
        before = re.findall(r"\w+", text[max(0, match.start() - 80) : match.start()])[-len(match[1]) - 1 :]
        starts = [at for at, word in enumerate(before) if word[0].lower() == match[1][0].lower()]
        if starts:
            found.setdefault(match[1], " ".join(before[min(starts, key=lambda at: abs(at - 1)) :]))
    return found


def _words(text: str, short: dict[str, str]) -> set[str]:
    return content_words(fold(re.sub(r"[\w-]+", lambda word: short.get(word[0], word[0]), text)))
