"""A figure with its bootstrap interval, as one row of the table."""

import random
from dataclasses import dataclass
from statistics import fmean

_RESAMPLES = 2000


@dataclass
class Row:
    measure: str
    figure: str
    baseline: str = ""
    target: str = ""

    def __str__(self) -> str:
        return f"| {self.measure} | {self.figure} | {self.baseline} | {self.target} |"


def mean_with_interval(groups: list[list[float]]) -> str:
    """Groups are resampled whole, since the items of one article or disease are not independent."""
    groups = [group for group in groups if group]
    if not groups:
        return "no items"
    chance = random.Random(0)
    means = sorted(
        fmean(value for group in chance.choices(groups, k=len(groups)) for value in group)
        for _ in range(_RESAMPLES)
    )
    mean = fmean(value for group in groups for value in group)
    return f"{mean:.3f} ({means[_RESAMPLES // 40]:.3f} to {means[-_RESAMPLES // 40]:.3f})"
