"""python -m benchmarks.routing [--misses]

`messages.jsonl` is model-labelled, and was written apart from the routing code. Only its tuning lines are
ever printed, so that the held-out ones stay unseen.
"""

import argparse
import json
import time
from pathlib import Path

from deepboner.bot.conversation.intents import intent_of
from deepboner.bot.conversation.kinds import warm_up
from deepboner.bot.messages import Incoming, Person, Place

THREAD = Place(platform="slack", channel="general", thread="1")


def route(line):
    message = Incoming(
        id="1",
        kind="message",
        place=THREAD,
        sender=Person(id="alice", name="Alice"),
        text=line["text"],
        mentions_bot=line["mentions_bot"],
        mentions_others=line["mentions_others"],
    )
    return intent_of(message).action


def report(name, routed):
    right = sum(action == line["action"] for line, action in routed)
    talk = [action for line, action in routed if line["action"] == "silent"]
    answered = sum(action != "silent" for action in talk)
    acted = sum(action not in ("silent", "follow_up") for action in talk)
    print(
        f"{name:9} {right}/{len(routed)} right ({right / len(routed):.1%}). Colleagues' talk: "
        f"{answered}/{len(talk)} answered ({answered / len(talk):.1%}), {acted} taken for a command."
    )


def main():
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("--misses", action="store_true", help="print the tuning lines that go wrong")
    arguments = parser.parse_args()
    text = Path(__file__).with_name("messages.jsonl").read_text(encoding="utf-8")
    warm_up()
    started = time.process_time()
    routed = [(line, route(line)) for line in map(json.loads, text.splitlines())]
    each = (time.process_time() - started) / len(routed)
    for split in ("tuning", "held_out"):
        report(split, [pair for pair in routed if pair[0]["split"] == split])
    report("all", routed)
    print(f"{each * 1000:.1f} ms of CPU a message. Targets: 95% right, at most 2% of talk answered.")
    for line, action in routed if arguments.misses else []:
        if line["split"] == "tuning" and action != line["action"]:
            print(f"{line['action']} taken for {action}: {line['text']}")


if __name__ == "__main__":
    main()
