"""What the simulations return."""

from typing_extensions import TypedDict

from leakworth.data.records import Record


class Dose(TypedDict):
    signature: float
    correct: float | None
    leaky: float | None
    estimate: float | None
    interval: tuple[float, float] | None
    stability_ratio: float | None


class DoseResponse(TypedDict):
    doses: list[Dose]


class Coverage(Record):
    name: str
    model: str
    is_clean: bool
    is_hard: bool
    cohorts: int
    mean: float  # inflation, which stands for the truth
    coverage: float
    width: float  # over what the spread of the estimates calls for
    excludes_zero: float
