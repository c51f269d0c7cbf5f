"""What a change did to the grades, in words."""

from deepboner.research.evidence.findings import Candidate
from deepboner.research.prose import Block, bullet, paragraph
from deepboner.research.report.assemble import assemble
from deepboner.research.report.shortlist import Shortlist
from deepboner.research.report.wording import count, first_few
from deepboner.research.state import State

_MOST_LINES = 8
_LEADERS = 5


class Regrading:
    """Making one grades both states, which is CPU work."""

    def __init__(self, before: State, after: State) -> None:
        self.before, self.after = Shortlist(assemble(before)), Shortlist(assemble(after))

    @property
    def moves(self) -> list[str]:
        """Such as "naltrexone: moderate → weak". Drugs that were or are near the top come first."""
        old, new = _by_name(self.before), _by_name(self.after)
        places = {
            name: min(list(side).index(name) for side in (old, new) if name in side) for name in old | new
        }
        return [
            f"{name}: {_grade(old.get(name))} → {_grade(new.get(name))}"
            for name in sorted(places, key=lambda name: places[name])
            if _grade(old.get(name)) != _grade(new.get(name))
        ]

    def blocks(self) -> list[Block]:
        moves = self.moves
        blocks = [bullet(move) for move in moves[:_MOST_LINES]] or [paragraph("No grade moved.")]
        if len(moves) > _MOST_LINES:
            blocks.append(paragraph(f"And {count(len(moves) - _MOST_LINES, 'other')}, further down."))
        if (leaders := _leaders(self.after)) != _leaders(self.before):
            now = f"Leading now: {first_few(leaders, _LEADERS)}." if leaders else "No candidate is left."
            blocks.append(paragraph(now))
        return blocks


def _by_name(shortlist: Shortlist) -> dict[str, Candidate]:
    return {shortlist.name(candidate): candidate for candidate in shortlist.report.candidates}


def _grade(candidate: Candidate | None) -> str:
    return candidate.grade if candidate else "not listed"


def _leaders(shortlist: Shortlist) -> list[str]:
    return [shortlist.name(candidate) for candidate in shortlist.leading[:_LEADERS]]
