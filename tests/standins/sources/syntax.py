"""The boolean syntaxes of the services, translated into SQLite's full-text queries."""

import re
import sqlite3
from dataclasses import dataclass

_TOKEN = re.compile(
    r"""\s*(?:(?P<close>\))|(?P<operator>AND|OR|NOT)(?=[\s("])
    |(?:AREA\[(?P<area>\w+)\]\s*|(?P<prefix>[\w.]+):)?
     (?:(?P<open>\()|(?:RANGE)?\[(?P<range>[^\]]*)\]
       |(?:"(?P<phrase>[^"]*)"|(?P<word>[^\s()"\[\]]+))(?:\[(?P<tag>[^\]]*)\])?))""",
    re.VERBOSE,
)
NOTHING = '"0nothing0"'


class QueryError(ValueError):
    pass


@dataclass
class Term:
    text: str
    field: str | None
    quoted: bool
    is_range: bool


def translate(query, match, *, left_to_right=False, implied="AND"):
    """`match` turns a `Term` into a full-text query, or into None to drop it as PubMed does."""
    tokens = _tokens(query)[::-1]

    def operand(field):
        if not tokens or (token := tokens.pop())["close"] or token["operator"]:
            raise QueryError("a term is missing")
        field = token["tag"] or token["area"] or token["prefix"] or field
        if token["open"]:
            inner = group(field)
            if not tokens:
                raise QueryError("a parenthesis is not closed")
            tokens.pop()
            return inner
        text = token["phrase"] or token["word"] or token["range"] or ""
        return match(Term(text, field, token["phrase"] is not None, token["range"] is not None))

    def group(field):
        alternatives = [operand(field)]
        while tokens and not tokens[-1]["close"]:
            operator = tokens.pop()["operator"] if tokens[-1]["operator"] else implied
            if operator == "AND" and tokens and tokens[-1]["operator"] == "NOT":
                operator = tokens.pop()["operator"]
            if operator == "OR":
                alternatives.append(operand(field))
            elif left_to_right:
                alternatives = [_join(operator, [_join("OR", alternatives), operand(field)])]
            else:
                alternatives[-1] = _join(operator, [alternatives[-1], operand(field)])
        return _join("OR", alternatives)

    expression = group(None)
    if tokens:
        raise QueryError("a parenthesis is not opened")
    return expression or NOTHING


def _tokens(query):
    tokens, position, query = [], 0, query.strip()
    while position < len(query):
        if not (token := _TOKEN.match(query, position)):
            raise QueryError(f"cannot read the query from {query[position:][:20]!r}")
        tokens.append(token)
        position = token.end()
    return tokens


def _join(operator, parts):
    if operator == "NOT" and parts[0] is None:
        return None
    parts = [part for part in parts if part]
    return f"({f' {operator} '.join(parts)})" if len(parts) > 1 else next(iter(parts), None)


def phrase(text, columns, *, near=None):
    words = re.findall(r"[^\W_]+", text)
    if not words:
        return NOTHING
    if near is not None:
        each = " ".join(f'"{word}"' for word in words)
        return f"{{{columns}}}:NEAR({each}, {near + max(0, len(words) - 2)})"
    return f'{{{columns}}}:"{" ".join(words)}"{"*" if text.endswith("*") else ""}'


def years(text, column="year"):
    """A range such as `2020-01-01 TO 2024-12-31` or `2020-01-01,MAX`."""
    first, last = [*map(int, re.findall(r"\d{4}", text)), 2100][:2]
    return f"{column}:({' OR '.join(map(str, range(first, min(last, 2100) + 1))) or NOTHING})"


class Index:
    """Ranks by BM25, with the first column counting double. A row's number is its place in the corpus."""

    def __init__(self, columns, rows, *, stem=False, cache=None):
        self._columns = columns.split()
        self._database = sqlite3.connect(":memory:", check_same_thread=False)
        if cache and cache.exists():
            _copy(sqlite3.connect(cache), self._database)
            return
        tokenizer = "porter unicode61" if stem else "unicode61"
        names = ", ".join(self._columns)
        self._database.execute(
            f"CREATE VIRTUAL TABLE rows USING fts5({names}, content='', tokenize='{tokenizer}')"
        )
        for number, row in enumerate(rows):
            self.add(number, row)
        self._database.commit()
        if cache:
            draft = cache.with_suffix(f".{id(self)}")
            self._database.execute("VACUUM INTO ?", [str(draft)])
            draft.replace(cache)

    def add(self, number, row):
        marks = ", ".join("?" * (len(row) + 1))
        values = [" ; ".join(value) if isinstance(value, list) else str(value or "") for value in row]
        self._database.execute(
            f"INSERT INTO rows(rowid, {', '.join(self._columns)}) VALUES ({marks})", [number, *values]
        )

    def holds(self, expression):
        return self._database.execute("SELECT 1 FROM rows(?) LIMIT 1", [expression]).fetchone() is not None

    def search(self, expression):
        rows = self._database.execute("SELECT rowid FROM rows(?) ORDER BY bm25(rows, 2), rowid", [expression])
        return [number for (number,) in rows]


def _copy(file, memory):
    file.backup(memory)
    file.close()
