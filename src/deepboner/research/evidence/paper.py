"""A paper made ready for reading: its sentences, its drugs, and which sentences report its own results."""

from bisect import bisect_left
from functools import cached_property

from deepboner.research.evidence.drugs import Mention
from deepboner.research.evidence.mentions import dose_span, drugs_in, was_tested
from deepboner.research.evidence.records import Record
from deepboner.research.evidence.screening import is_instruction
from deepboner.research.evidence.sentences import Sentence, sentences
from deepboner.research.evidence.study import Study, describe_study
from deepboner.research.evidence.wording import cue, fold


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

    def mentions_in(self, sentence: Sentence) -> list[Mention]:
        """With offsets in the sentence."""
        first, last = (bisect_left(self.mentions, (at,)) for at in (sentence.start, sentence.end))
        return [
            Mention(m.start - sentence.start, m.end - sentence.start, m.drug)
            for m in self.mentions[first:last]
        ]

    @cached_property
    def reported(self) -> list[Sentence]:
        """The sentences that may hold the paper's own results. A review's are all about others' work."""
        opened = self.study.design == "review" or not self.record.abstract
        found = []
        for sentence in self.sentences:
            words = self.words(sentence)
            if sentence.section == "unlabelled":
                opened = opened or sentence.number > 3 or bool(cue("changes.opens_results").search(words))
                opened = opened or _has_figures(words) or sentence is self.sentences[-1]
            if sentence.section in ("background", "methods") or (
                sentence.section == "unlabelled" and not opened
            ):
                continue
            earlier = self.study.design != "review" and cue("changes.earlier_work").search(words)
            if not earlier and not is_instruction(sentence.text):
                found.append(sentence)
        return found

    def concludes(self, sentence: Sentence) -> bool:
        if sentence.section != "unlabelled":
            return sentence.section == "conclusion"
        is_last = sentence.end >= len(self.text) - len(self.record.full_text) - 3
        return is_last or bool(cue("changes.concludes").search(self.words(sentence)))

    @cached_property
    def background(self) -> set[str]:
        """Drugs that the title shows were not on trial: taken by everybody, failed before, or to blame."""
        title = self.sentences[0]
        words = self.words(title)
        mentions = self.mentions_in(title)
        return {m.drug for m in mentions} - {m.drug for m in mentions if was_tested(words, m)}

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

    def dose(self, drug: str) -> str | None:
        spans = (dose_span(self.folded, mention) for mention in self.mentions if mention.drug == drug)
        return next((self.text[slice(*span)] for span in spans if span), None)


def _has_figures(words: str) -> bool:
    return bool(cue("changes.significant").search(words)) and any(sign in words for sign in "=<")
