"""A paper made ready for reading: its sentences, its drugs, and which sentences report its own results."""

import re
from bisect import bisect_left
from collections import Counter
from functools import cached_property
from itertools import pairwise

from deepboner.research.evidence.drugs import Mention
from deepboner.research.evidence.estimates import p_values
from deepboner.research.evidence.mentions import dose_span, drugs_in, was_tested
from deepboner.research.evidence.records import Record
from deepboner.research.evidence.screening import is_instruction
from deepboner.research.evidence.sentences import Sentence, sentences
from deepboner.research.evidence.sizes import gives_size
from deepboner.research.evidence.study import Study, describe_study
from deepboner.research.evidence.wording import cue, fold

_TAKING = re.compile(r" in .{3,80} (?:treated with|receiving|taking|on) $")
_PARTNER = re.compile(
    r"\bafter $|"
    r"\w (?:in combination|combined) with $|\bcombin(?:ed|ation) (?!of|therapy|with).{3,50} and $"
)
_IN_BOTH_ARMS = re.compile(r" (?:alone )?with (?:or|and) without ")
_VERSUS = re.compile(r"\b(?:vs|versus|compared (?:with|to))\b")
_WITH_PLACEBO = re.compile(r"(?: plus | ?\+ ?)placebo")


class Paper:
    """Each part is worked out when first needed, since most records are set aside early."""

    def __init__(self, record: Record) -> None:
        self.record = record
        self.text = record.text
        self.folded = fold(self.text)

    @cached_property
    def sentences(self) -> list[Sentence]:
        return sentences(self.record)

    @cached_property
    def mentions(self) -> list[Mention]:
        return drugs_in(self.record)

    @cached_property
    def study(self) -> Study:
        return describe_study(self.record, self.sentences)

    def words(self, sentence: Sentence) -> str:
        return self.folded[sentence.start : sentence.end]

    def mentions_between(self, start: int, end: int) -> list[Mention]:
        return self.mentions[bisect_left(self.mentions, (start,)) : bisect_left(self.mentions, (end,))]

    def mentions_in(self, sentence: Sentence) -> list[Mention]:
        """With offsets in the sentence."""
        at = sentence.start
        return [Mention(m.start - at, m.end - at, m.drug) for m in self.mentions_between(at, sentence.end)]

    @cached_property
    def reported(self) -> list[Sentence]:
        """The sentences that may hold the paper's own results. A review's are all about others' work."""
        is_review = self.study.design == "review"
        start = 0 if is_review else self._own_work_starts()
        return [
            sentence
            for sentence in self.sentences
            if sentence.section not in ("background", "methods")
            and (sentence.section != "unlabelled" or sentence.number >= start)
            and (is_review or not cue("changes.earlier_work").search(self.words(sentence)))
            and not is_instruction(sentence.text)
        ]

    def _own_work_starts(self) -> int:
        """An abstract with no headings opens with background, of at most four sentences."""
        opening = [sentence for sentence in self.sentences if sentence.section == "unlabelled"][:5]
        for sentence in opening:
            words = self.words(sentence)
            is_method = cue("changes.opens_results").search(words) or cue("study.allocation").search(words)
            if is_method or gives_size(words) or p_values(words) or sentence is self._last:
                return sentence.number
        past = (sentence for sentence in opening if re.search(r"\b(?:was|were)\b", self.words(sentence)))
        return next((sentence.number for sentence in [*past, *opening[-1:]]), 0)

    def concludes(self, sentence: Sentence) -> bool:
        if sentence.section != "unlabelled":
            return sentence.section == "conclusion"
        return sentence is self._last or bool(cue("changes.concludes").search(self.words(sentence)))

    @cached_property
    def _last(self) -> Sentence | None:
        """The last sentence of an abstract with no headings, before any notes on registration or funding."""
        unlabelled = (sentence for sentence in reversed(self.sentences) if sentence.section == "unlabelled")
        return next(
            (s for s in unlabelled if len(s.text) > 40 and not cue("study.notes").search(self.words(s))), None
        )

    @cached_property
    def titled(self) -> set[str]:
        return (
            {mention.drug for mention in self.mentions_in(self.sentences[0])} if self.record.title else set()
        )

    @cached_property
    def background(self) -> set[str]:
        """Drugs that were not on trial: taken by everybody, failed before, or to blame."""
        title = self.sentences[0]
        words, mentions = self.words(title), self.mentions_in(title)
        dismissed = {m.drug for m in mentions} - {m.drug for m in mentions if was_tested(words, m)}
        # In "A plus B versus B alone" only A is tested.
        counts = Counter(mention.drug for mention in mentions)
        alone = {m.drug for m in mentions if words.startswith((" alone", " monotherapy"), m.end)}
        alone |= {
            first.drug
            for first, second in pairwise(mentions)
            if first.drug == second.drug and _VERSUS.search(words, first.end, second.start)
        }
        dismissed |= {m.drug for m in mentions if _IN_BOTH_ARMS.match(words, m.end)}
        if len(counts) == 2 and len(alone) == 1 and sorted(counts.values()) == [1, 2]:
            dismissed |= {drug for drug in alone if counts[drug] == 2}
        # In "Effect of A in patients treated with B" everybody took B.
        dismissed |= {m.drug for m in mentions[1:] if _TAKING.search(words, mentions[0].end, m.start)} - {
            mention.drug for mention in mentions[:1]
        }
        if opening := re.match(r"(?:the )?(?:addition|effects?) of (?=\w)", words):
            dismissed |= {m.drug for m in mentions[:1] if _TAKING.search(words, opening.end(), m.start)}
        # In "A in combination with B" it is A that is on trial.
        dismissed |= {m.drug for m in mentions if counts[m.drug] == 1 and _PARTNER.search(words, 0, m.start)}
        return dismissed | {m.drug for m in self.mentions if self._is_in_control_arm(m)}

    def _is_in_control_arm(self, mention: Mention) -> bool:
        """As in "placebo plus methotrexate". A double-dummy trial writes every arm so, and is left alone."""
        before = self.folded[max(0, mention.start - 16) : mention.start]
        beside = re.search(r"placebo(?: plus | ?\+ ?|-)$", before) or _WITH_PLACEBO.match(
            self.folded, mention.end
        )
        return bool(beside) and "dummy" not in self.folded

    @cached_property
    def tested(self) -> list[str]:
        """The drugs that the title names, or else those that the methods give a dose or an arm to."""
        titled = (
            [mention.drug for mention in self.mentions_in(self.sentences[0])] if self.record.title else []
        )
        given = [
            mention.drug
            for sentence in self.sentences
            if sentence.section != "full_text" and cue("study.allocation").search(self.words(sentence))
            for mention in self.mentions_in(sentence)
            if was_tested(self.words(sentence), mention)
        ]
        return [drug for drug in dict.fromkeys(titled + given) if drug not in self.background]

    @cached_property
    def studied(self) -> set[str]:
        """The drugs that a finding may be about. A trial says nothing of a drug that it only mentions."""
        counts = Counter(mention.drug for mention in self.mentions)
        title = self.sentences[0]
        if cue("study.not_patients").search(self.words(title)):
            return set()
        if cue("study.not_efficacy").search(self.words(title)) and not self.study.placebo:
            return set()
        if self.study.design == "randomised_trial":
            return set(self.tested) or {drug for drug in counts if counts[drug] > 3} - self.background
        if self.study.design in ("review", "meta_analysis") or len(counts) == 1:
            return set(counts) - self.background
        if (titled := self.titled - self.background) and self.study.design != "controlled_study":
            return titled
        return {drug for drug in counts if drug in self.tested or counts[drug] > 1} - self.background

    @cached_property
    def head_to_head(self) -> bool:
        """Every arm had an active treatment, and the drug was not simply added to the others'."""
        if self.study.design not in ("randomised_trial", "controlled_study", "meta_analysis"):
            return False
        title = self.words(self.sentences[0])
        # A placebo that no result names was a dummy, a run-in or another trial's.
        if len(self.titled - self.background) > 1 and _VERSUS.search(title):
            return not any(cue("changes.control").search(self.words(part)) for part in self.reported)
        if self.study.placebo and "dummy" not in self.folded:
            return False
        compares = len(self.tested) > 1 or cue("study.head_to_head").search(title)
        return bool(compares) and not cue("study.added").search(title)

    def dose(self, drug: str) -> str | None:
        spans = (dose_span(self.folded, mention) for mention in self.mentions if mention.drug == drug)
        return next((self.text[slice(*span)] for span in spans if span), None)
