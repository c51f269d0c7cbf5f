"""What the registry says of a trial, in words."""

from datetime import datetime

from deepboner.research.evidence.records import Trial
from deepboner.research.report.wording import count

# US law gives a sponsor one year to post results; twice that leaves no doubt that they are late.
_OVERDUE_MONTHS = 24


def phase(trial: Trial) -> str:
    numbers = [name.replace("EARLY_PHASE", "early ").removeprefix("PHASE") for name in trial.phases]
    return "/".join(number for number in numbers if number != "NA")


def status(trial: Trial, today: datetime) -> str:
    if trial.recruiting:
        return "recruiting now"
    state = trial.status.replace("_", " ").lower()
    if trial.stopped:
        return f"{state}: “{trial.why_stopped}”" if trial.why_stopped else f"{state}, no reason given"
    if trial.has_results:
        return f"{state}, results posted"
    if overdue(trial, today):
        return f"completed in {(trial.completed or '')[:4]}, no results posted"
    return "status unknown" if state in ("unknown", "") else state


def overdue(trial: Trial, today: datetime) -> bool:
    """Finished long ago, with no posted results and no paper that the registry knows of."""
    if trial.status != "COMPLETED" or trial.has_results or trial.papers or not trial.completed:
        return False
    year, month = divmod(today.year * 12 + today.month - 1 - _OVERDUE_MONTHS, 12)
    return trial.completed[:7] < f"{year}-{month + 1:02}"


def tally(trials: list[Trial], today: datetime) -> str:
    """Such as "4 registered trials, 1 recruiting, 1 stopped"."""
    kinds = {
        "recruiting": sum(trial.recruiting for trial in trials),
        "stopped": sum(trial.stopped for trial in trials),
        "with no results posted": sum(overdue(trial, today) for trial in trials),
    }
    if len(trials) == 1:
        return ", ".join(["1 registered trial", *(kind for kind, number in kinds.items() if number)])
    details = (f"{number} {kind}" for kind, number in kinds.items() if number)
    return ", ".join([count(len(trials), "registered trial"), *details])
