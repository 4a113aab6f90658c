"""What `measure_inflation` returns."""

import json
import math
from dataclasses import dataclass
from statistics import fmean
from typing import Any

from leakworth.checks.findings import Finding, Severity
from leakworth.render import tables, words
from leakworth.stages.files import Record


def _number(value: float | None) -> float:
    return math.nan if value is None else value


@dataclass(frozen=True, repr=False)
class StudyResult:
    """A whole study, in each format."""

    record: Record

    def to_json(self) -> str:
        return json.dumps(self.record, indent=1, allow_nan=False)

    def to_markdown(self) -> str:
        return tables.tables_page([self.record])

    def to_html(self) -> str:
        from leakworth.render.report import report_page

        return report_page([self.record])

    def _repr_html_(self) -> str:
        from leakworth.render.html import framed

        return framed(self.to_html())


@dataclass(frozen=True, repr=False)
class InflationResult(StudyResult):
    """One leak's worth to one model, in the metric's units. Positive means "looked better than it is".

    `record` holds the whole study. A number that is not defined is NaN, and `notes` says why.
    """

    leak: str
    model: str
    metric: str

    @property
    def inflation(self) -> float:
        return _number(self._gain["estimate"])

    @property
    def interval(self) -> tuple[float, float]:
        low, high = self._gain["interval"] or (math.nan, math.nan)
        return low, high

    @property
    def seed_error(self) -> float:
        """The standard error that comes from the seeds, and that more of them would remove."""
        return _number(self._gain["seed_error"])

    @property
    def correct_score(self) -> float:
        return fmean(map(_number, self._of("scores", "against")))

    @property
    def leaky_score(self) -> float:
        return fmean(map(_number, self._of("scores", "arm")))

    @property
    def untouched_score(self) -> float:
        """The score of the user's own split as it is."""
        scores = self.record["models"][self.model]["scores"].get("own split, untouched")
        return fmean(map(_number, scores[self.metric])) if scores else math.nan

    @property
    def correct_sd(self) -> float:
        """From fold to fold."""
        return _number(self._of("fold_sd", "against"))

    @property
    def leaky_sd(self) -> float:
        return _number(self._of("fold_sd", "arm"))

    @property
    def stability_ratio(self) -> float:
        """The correct arm's fold-to-fold SD over the leaky arm's. Past 2, the leaky folds agree suspiciously well."""
        return math.inf if self.leaky_sd == 0 < self.correct_sd else _number(self._gain["stability_ratio"])

    @property
    def leaked_gain(self) -> float:
        """The inflation among test rows that had a relative in training."""
        return _number(self._gain["leaked_gain"])

    @property
    def other_gain(self) -> float:
        return _number(self._gain["other_gain"])

    @property
    def floors(self) -> dict[str, float]:
        return {name: _number(scores[self.metric]) for name, scores in self.record["floors"].items()}

    @property
    def notes(self) -> list[str]:
        reading = [words.reading(self._gain)] if self._gain["interval"] is None else []
        withheld = self.record["corpus"]["withheld"]
        guessed = [
            f"{name} was withheld: it {why}." for name, why in withheld.items() if why.startswith(("looks", "holds"))
        ]
        study = [*self.record["cautions"], *self.record["left_open"], *guessed]
        return [*filter(None, [self._leak["note"]]), *reading, *study]

    @property
    def leaks(self) -> dict[str, "InflationResult"]:
        """Every leak that the study priced, the most valuable first."""
        priced = self.record["models"][self.model]["inflation"]
        results = (InflationResult(self.record, name, self.model, self.metric) for name in priced)
        return {result.leak: result for result in sorted(results, key=lambda result: -result.inflation)}

    def to_finding(self) -> Finding:
        leak, study = self._leak, self.record | {"models": {"": self.record["models"][self.model]}}
        scores = f"{words.score(self.correct_score)} correct, {words.score(self.leaky_score)} leaky"
        summary = f"{words.sentence_case(words.price(study, leak))}: {scores}."
        severity = Severity.WARNING if self.interval[0] > 0 else Severity.INFO
        counts = {"inflation": self.inflation, "low": self.interval[0], "high": self.interval[1]}
        known = {name: value for name, value in counts.items() if not math.isnan(value)}
        return Finding("inflation", severity, summary, leak["advice"], counts=known)

    def __repr__(self) -> str:
        others = [result for result in self.leaks.values() if result.leak != self.leak]
        notes = [note for note in self.notes if note != self._leak["note"]]
        return "\n".join([*(result.to_finding().summary for result in [self, *others]), *notes])

    @property
    def _leak(self) -> Record:
        return next(leak for leak in self.record["leaks"] if leak["name"] == self.leak)

    @property
    def _gain(self) -> Record:
        return self.record["models"][self.model]["inflation"][self.leak][self.metric]

    def _of(self, figure: str, arm: str) -> Any:
        return self.record["models"][self.model][figure][self._leak[arm]][self.metric]
