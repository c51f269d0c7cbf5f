"""An answer being put together: its blocks, and the passages that it quotes."""

from deepboner.research.evidence.findings import Candidate, Finding, Passage
from deepboner.research.prose import Block, Span, bold, bullet, note, paragraph, quote
from deepboner.research.report.citations import citations
from deepboner.research.report.shortlist import Shortlist, tags


class Draft:
    def __init__(self, shortlist: Shortlist) -> None:
        self.shortlist = shortlist
        self.blocks: list[Block] = []
        self.passages: list[Passage] = []
        self.drugs: list[str] = []
        self.records: list[str] = []
        """What the answer spoke of, in order, so that the next question can point to it."""

    def say(self, *parts: str | Span) -> None:
        self.blocks.append(paragraph(*parts))

    def item(self, *parts: str | Span) -> None:
        self.blocks.append(bullet(*parts))

    def quote(self, record: str, text: str) -> None:
        self._quote_once(Passage(record=record, quote=text), *self.cited(record))

    def cited(self, *records: str) -> list[Span]:
        return citations(records, self.shortlist.records)

    def name(self, candidate: Candidate) -> Span:
        self.drugs.append(candidate.drug)
        return bold(self.shortlist.title(candidate))

    def grade(self, candidate: Candidate) -> None:
        self.say(
            self.name(candidate), f" · {', '.join([candidate.grade, *tags(candidate)])}. {candidate.reason}"
        )

    def finding(self, finding: Finding, *lead: str | Span) -> None:
        self.say(*lead, *self.shortlist.result(finding), ".")
        self._quote_once(Passage(record=finding.record, quote=finding.quote))

    def result(self, finding: Finding, *lead: str | Span, then: str = "") -> None:
        self.records.append(finding.record)
        self.item(*lead, *self.shortlist.result(finding), f"{then}.")

    def _quote_once(self, passage: Passage, *citation: Span) -> None:
        self.records.append(passage.record)
        if passage in self.passages:
            self.blocks.append(note("From the same sentence, quoted above", *citation, "."))
        else:
            self.passages.append(passage)
            self.blocks.append(quote(f"“{passage.quote}”", *citation))
