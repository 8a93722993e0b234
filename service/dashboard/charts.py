"""The geometry of a value over time. The template draws it, stretched to any size."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

_SIDE = 100
_MARGIN = 8


@dataclass(frozen=True)
class Sample:
    """A value that held from `time` until the next sample. `kind` chooses its mark."""

    time: datetime
    value: float
    kind: str = "ok"


@dataclass(frozen=True)
class Chart:
    """A line of steps in a square of 100 by 100, with the values at its edges."""

    path: str
    marks: list[tuple[float, float, Sample]]
    low: float
    high: float
    start: datetime
    end: datetime


def step_chart(
    samples: Sequence[Sample], until: datetime | None = None, from_zero: bool = False
) -> Chart | None:
    """Return the chart of samples in order of time, or None if there are none."""
    if not samples:
        return None
    values = [sample.value for sample in samples]
    low, high = 0 if from_zero else min(values), max(values)
    start, end = samples[0].time, until or samples[-1].time

    def place(sample: Sample) -> tuple[float, float, Sample]:
        across = (sample.time - start) / (end - start) if end > start else 1
        up = (sample.value - low) / (high - low) if high > low else 0
        down = _MARGIN + (_SIDE - 2 * _MARGIN) * (1 - up)
        return round(_SIDE * across, 2), round(down, 2), sample

    marks = [place(sample) for sample in samples]
    steps = "".join(f"H{x}V{y}" for x, y, _ in marks)
    return Chart(f"M0 {marks[0][1]}{steps}H{_SIDE}", marks, low, high, start, end)
