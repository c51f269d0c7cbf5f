from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from deepboner.bot.conversation.intents import intent_of
from deepboner.bot.messages import Place
from tests.standins.memory import MemoryPlatform

THREAD = Place(platform="memory", channel="general", thread="1")
LINES = Path(__file__).with_name("phrasings.txt").read_text(encoding="utf-8").splitlines()
PHRASINGS = [line.split(" | ", 1) for line in LINES if not line.startswith("#")]


def action(text, **fields):
    mentioned = text.startswith("@")
    message = MemoryPlatform().message(text.removeprefix("@"), THREAD, mentions_bot=mentioned, **fields)
    return intent_of(message).action


def test_phrasings_reach_their_action():
    assert [(text, action(text)) for expected, text in PHRASINGS if action(text) != expected] == []


def test_nothing_said_to_a_colleague_is_for_the_bot():
    unmentioned = [text for _, text in PHRASINGS if not text.lower().startswith(("@", "deepboner"))]
    assert {action(text, mentions_others=True) for text in unmentioned} == {"silent"}


@pytest.mark.parametrize(
    ("text", "name", "expected"),
    [
        ("", "paper.PDF", "add"),
        ("please add this paper", "paper.pdf", "add"),
        ("@", "holiday.png", "add"),
        ("", "holiday.png", "silent"),
        ("here is my draft of the grant", "grant.pdf", "silent"),
    ],
)
def test_a_file_is_read_only_when_it_is_offered(text, name, expected):
    assert action(text, files={name: b"x"}) == expected


@settings(derandomize=True, max_examples=80, deadline=None)
@given(st.text(max_size=60))
def test_no_text_deletes_a_session_by_accident(text):
    assert action(f"I said {text}") != "forget"
