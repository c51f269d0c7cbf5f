"""Whatever the prose, a reader sees its words and its links, and nothing else."""

from hypothesis import given, settings
from hypothesis import strategies as st

from deepboner.adapters.discord.parts import parts
from deepboner.adapters.slack import blocks as slack
from deepboner.adapters.slack.incoming import typed_text
from deepboner.adapters.splitting import clip, link_target, split_block, units
from deepboner.bot.messages import Reply
from deepboner.research.prose import Block, Span, link, paragraph, plain_text
from tests.standins.discord.screen import Screen as DiscordScreen
from tests.standins.slack.screen import Screen as SlackScreen

SYNTAX = [
    *"*_~`|\\[]()<>&@#:-+. \n🧬a1",
    "<!here>",
    "@everyone",
    "&amp;",
    "https://x.example/a_b",
    "-# ",
    "> ",
    "```",
]
words = st.lists(st.sampled_from(SYNTAX), min_size=1, max_size=8).map("".join)
styles = st.sampled_from(["plain", "bold", "italic", "code"])
plain_spans = st.builds(
    lambda text, times, style: Span(text=text * times, style=style),
    words,
    st.sampled_from([1, 1, 1, 400]),
    styles,
)
link_spans = st.builds(
    Span, text=words.map("Roe{}".format), style=styles, url=words.map("https://doi.example/{}".format)
)
kinds = st.sampled_from(["heading", "paragraph", "bullet", "quote", "note"])
prose = st.lists(
    st.builds(Block, kind=kinds, spans=st.lists(plain_spans | link_spans, max_size=4)), max_size=5
)
quickly = settings(derandomize=True, deadline=None, max_examples=50, database=None)


def assert_faithful(screens, blocks):
    def squeezed(text):
        return "".join(text.replace("•", "").split())

    assert squeezed("".join(screen.text for screen in screens)) == squeezed(plain_text(blocks))
    assert {url for screen in screens for _, url in screen.links} == {
        link_target(span) for block in blocks for span in block.spans if span.url
    }
    assert [problem for screen in screens for problem in screen.faults + screen.pings] == []


@quickly
@given(prose, st.booleans())
def test_slack_shows_the_prose(blocks, card):
    rest, screens = slack.pieces(blocks), []
    while run := slack.first_message(rest):
        screens.append(SlackScreen(slack.message(run, [], card=card)))
        rest = rest[len(run) :]
    assert_faithful(screens, blocks)


@quickly
@given(prose, st.booleans())
def test_discord_shows_the_prose(blocks, card):
    planned = parts(Reply(blocks=blocks, card=card))
    for form in (planned, [small for part in planned for small in part.smaller()]):
        bodies = [
            {"embeds": [{"title": p.title or "", "description": p.text}]} if p.card else {"content": p.text}
            for p in form
        ]
        assert_faithful([DiscordScreen(body | {"allowed_mentions": {}}) for body in bodies], blocks)


@quickly
@given(words)
def test_slack_escaping_is_undone_on_the_way_in(text):
    assert typed_text(slack.escape(text), "UBOT") == text.strip()


@quickly
@given(words, st.integers(1, 20))
def test_clipping_keeps_characters_whole(text, limit):
    clipped = clip(text, limit)
    assert units(clipped) <= limit
    assert text.startswith(clipped.removesuffix("…"))


def test_a_paragraph_is_cut_between_sentences():
    pieces = split_block(paragraph("It did not help. " * 40), lambda span: len(span.text), 100)
    assert len(pieces) > 1
    assert all(piece.text.startswith("It") and piece.text.endswith(". ") for piece in pieces)


def test_only_web_addresses_become_links():
    (part,) = parts(
        Reply(blocks=[paragraph(link("a", "javascript:alert(1)"), link("b", "https://" + "x" * 3000))])
    )
    assert part.text == "ab"
