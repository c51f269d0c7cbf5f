"""What the bot does for its threads on a schedule."""

from deepboner.bot.job import Job

JOBS: list[Job] = []
