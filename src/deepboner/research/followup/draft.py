"""An answer being put together: its blocks, and the passages that it quotes."""

from deepboner.research.evidence.findings import Candidate, Finding, Passage
from deepboner.research.prose import Block, Span, bold, bullet, paragraph, quote
from deepboner.research.report.citations import citations
from deepboner.research.report.shortlist import Shortlist, tags


class Draft:
    def __init__(self, shortlist: Shortlist) -> None:
        self.shortlist = shortlist
        self.blocks: list[Block] = []
        self.passages: list[Passage] = []

    def say(self, *parts: str | Span) -> None:
        self.blocks.append(paragraph(*parts))

    def item(self, *parts: str | Span) -> None:
        self.blocks.append(bullet(*parts))

    def quote(self, record: str, text: str) -> None:
        self.passages.append(Passage(record=record, quote=text))
        self.blocks.append(quote(f"“{text}”", *self.cited(record)))

    def cited(self, *records: str) -> list[Span]:
        return citations(records, self.shortlist.records)

    def name(self, candidate: Candidate) -> Span:
        return bold(self.shortlist.title(candidate))

    def grade(self, candidate: Candidate) -> None:
        self.say(
            self.name(candidate), f" · {', '.join([candidate.grade, *tags(candidate)])}. {candidate.reason}"
        )

    def finding(self, finding: Finding, *lead: str | Span) -> None:
        self.say(*lead, *self.shortlist.result(finding), ".")
        self.passages.append(Passage(record=finding.record, quote=finding.quote))
        self.blocks.append(quote(f"“{finding.quote}”"))
