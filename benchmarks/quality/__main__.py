"""Print the reader's figures as a Markdown table, with 95% bootstrap intervals."""

import argparse
import asyncio
import os
from pathlib import Path

from benchmarks.quality import caused, direction, diseases, shown


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.quality", description=__doc__)
    folder = os.environ.get("DEEPBONER_TEST_DATA")
    parser.add_argument(
        "--data", type=Path, default=folder, required=not folder, help="the reference data folder"
    )
    parser.add_argument("--sample", type=int, metavar="SEED", help="print 100 findings to label instead")
    parser.add_argument("--model", metavar="NAME", help="measure this model instead, as in DEEPBONER_MODEL")
    parser.add_argument("--limit", type=int, metavar="N", help="with --model, at most N items of each set")
    arguments = parser.parse_args()
    if arguments.model:
        from benchmarks.quality import model_tasks

        asyncio.run(model_tasks.report(arguments.data, arguments.model, arguments.limit))
        return

    if arguments.sample is not None:
        unseen = asyncio.run(diseases.reports(arguments.data, shown.questions()))
        print(*shown.sample(unseen, arguments.sample), sep="\n")
        return
    asked = diseases.questions(arguments.data)
    questions = [question["question"] for question in asked] + shown.questions()
    answers = asyncio.run(diseases.reports(arguments.data, questions))
    reports, unseen = answers[: len(asked)], answers[len(asked) :]
    print("| Measure | Figure | Baseline | Target |\n|---|---|---|---|")
    print(*diseases.measure(asked, reports), sep="\n")
    print(
        *direction.measure(arguments.data), *caused.measure(arguments.data), *shown.measure(unseen), sep="\n"
    )


if __name__ == "__main__":
    main()
