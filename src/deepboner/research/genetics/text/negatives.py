"""Lists under a heading such as "Pertinent negatives:", all of whose findings are absent."""

import re

from deepboner.research.genetics.text.clauses import Clause

_BLANK_LINE = re.compile(r"\n[ \t\r]*\n")


class NegativeLists:
    """Give it every clause of a text, in order."""

    def __init__(self, text: str) -> None:
        self._text = text
        self._is_open = self._is_inline = False
        self._end = 0

    def holds(self, clause: Clause) -> bool:
        """A list ends at a heading, a blank line or a statement. One begun in line ends with its sentence."""
        if not clause.words:
            return False
        gap = self._text[self._end : clause.words[0].start]
        self._end = clause.words[-1].end
        first, *rest = clause.items
        if rest and rest[0].join == ":":
            self._is_open = _is_negative(clause)
            self._is_inline = bool(rest[0].words)
        elif self._is_open:
            is_statement = any(w.among("having") or w.among("pronouns") for w in first.words)
            has_ended = "\n" in gap or "." in gap if self._is_inline else _BLANK_LINE.search(gap)
            self._is_open = not (is_statement or has_ended)
        return self._is_open


def _is_negative(clause: Clause) -> bool:
    words = [word for word in clause.items[0].words if not word.among("list_headings")]
    return len(words) == 1 and words[0].among("negative_headings")
