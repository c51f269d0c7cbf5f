from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from deepboner.research.prose import bold, bullet, code, heading, italic, link, paragraph, quote
from deepboner.research.report.document import Column, Table
from deepboner.research.report.markdown import markdown

PARSER = MarkdownIt("commonmark").enable(["table", "strikethrough"])
PIECES = [*"\\`*_[]()<>|~#!&;-+=.:@$ \n1aα", "<b>", "<!--", "&amp;", "http://x.y", "1. ", "---", "](", "    "]
markup = st.lists(st.sampled_from(PIECES), min_size=1, max_size=8).map("".join).filter(str.strip)


def parsed(parts):
    """The kinds of block that a reader's Markdown viewer would see, and the pieces of each line."""
    tokens = PARSER.parse(markdown(parts))
    lines = [[(piece.type, piece.content) for piece in token.children] for token in tokens if token.children]
    return [token.type for token in tokens if token.nesting >= 0 and token.type != "inline"], lines


@settings(derandomize=True, max_examples=300, deadline=None)
@given(markup, markup, st.sampled_from([paragraph, bullet, quote, heading]))
def test_text_stays_text(first, second, block):
    kinds, (line,) = parsed([block(first, second)])
    assert kinds == parsed([block("plain")])[0]
    assert {kind for kind, _ in line} == {"text"}
    assert "".join(text for _, text in line).split() == (first + second).split()


@settings(derandomize=True, max_examples=150, deadline=None)
@given(markup)
def test_a_cell_stays_one_cell(text):
    _, lines = parsed([Table(columns=[Column(title="A")] * 3, rows=[[text, [code(text)], "end"]])])
    (plain,), (coded,), end = lines[3:]
    assert plain[1].split() == coded[1].split() == text.split()
    assert end == [("text", "end")]


def test_styles_links_and_lists():
    blocks = [heading("H"), bullet(bold("a "), italic("b")), bullet(link("c", "https://x.org/a (1)"))]
    assert markdown(blocks) == "### H\n\n- **a** *b*\n- [c](https://x.org/a%20%281%29)"


def test_only_web_addresses_become_links_and_never_images():
    assert markdown([paragraph(link("a", "javascript:alert(1)"))]) == "a"
    assert markdown([paragraph("Look!", link("a", "https://x.org"))]) == r"Look\![a](https://x.org)"


def test_ordinary_science_stays_readable_in_the_raw_file():
    text = "Pain fell (p<0.05, n > 10; 95% CI 1-2) with R & D."
    assert markdown([paragraph(text)]) == text
