from hypothesis import given, settings
from hypothesis import strategies as st
from lxml import html

from deepboner.adapters.web.rendering import render
from deepboner.bot.messages import Button, File, Reply
from deepboner.research.prose import link, paragraph

MARKUP = [
    "<b>",
    "<img src=x>",
    "</p>",
    "![a](http://a.example/a.png)",
    "$x$",
    "&lt;",
    '"',
    "'",
    "\\1",
    "${1}",
    "a",
]
texts = st.lists(st.sampled_from(MARKUP), min_size=1, max_size=6).map("".join)


def shown(**parts):
    return html.fromstring(render(Reply(**parts), "/threads/0/files/1"))


@settings(derandomize=True, max_examples=60, deadline=None)
@given(texts)
def test_text_stays_text(text):
    reply = shown(
        blocks=[paragraph(text, link(text, f"https://a.example/{text}"))],
        buttons=[Button(label=text, command=text, session="1")],
        files=[File(name=text, media_type="text/csv", content=b"")],
    )
    assert [element.tag for element in reply.iter()] == [
        "article",
        "p",
        "a",
        "div",
        "a",
        "b",
        "span",
        "div",
        "button",
    ]
    assert reply.find("p").text_content() == text * 2
    assert reply.xpath("p/a/@href") == [f"https://a.example/{text}"]
    assert reply.xpath("//@data-command") == reply.xpath("//@download") == [text]


def test_only_web_addresses_and_threads_become_links():
    urls = ["javascript:alert(1)", "data:text/html,a", "//a.example", '#"a', "#0a1b", "https://a.example"]
    reply = shown(blocks=[paragraph(*(link("a", url) for url in urls))])
    assert reply.xpath("//a/@href") == ["/#0a1b", "https://a.example"]


def test_the_full_report_keeps_tables_and_loads_nothing():
    markdown = b"| a |\n|---|\n| b |\n\n<script>1</script> ![i](https://a.example/i.png) [j](javascript:1)"
    report = shown(files=[File(name="r.md", media_type="text/markdown", content=markdown)]).find("details")
    assert report.xpath(".//td/text()") == ["b"]
    assert not report.xpath(".//img | .//script | .//a[starts-with(@href, 'javascript')]")
    assert "<script>1</script>" in report.text_content()
