"""Prices as Python returns them."""

import math
from dataclasses import dataclass, replace
from typing import Any

from leakworth.api.reports import Shown
from leakworth.checks.findings import Finding, Severity
from leakworth.plan.plan import UNTOUCHED
from leakworth.price.results import DescribedLeak, Gain, ModelResult, StudyResult
from leakworth.render import tables, words


def _number(value: float | None) -> float:
    return math.nan if value is None else float(value)


@dataclass(frozen=True, repr=False)
class StudyPages(Shown):
    study: StudyResult

    @property
    def record(self) -> dict[str, Any]:
        """The whole study as plain data, as in `scores.json`."""
        return self.study.to_dict()

    def to_json(self) -> str:
        """The whole study, as in `scores.json`."""
        return self.study.to_json()

    def to_markdown(self) -> str:
        """The verdict and every table, as in `tables.md`."""
        return tables.tables_page([self.study])

    def to_html(self) -> str:
        """The report, as a page that stands alone."""
        from leakworth.render.report import report_page

        return report_page([self.study])


@dataclass(frozen=True, repr=False)
class InflationResult(StudyPages):
    """One leak's worth to one model, in the metric's units. Positive means "looked better than it is".

    A number that is not defined is NaN, and `notes` says why. It prints as a sentence for each leak.

    Attributes
    ----------
    inflation, interval, correct_score, leaky_score : the price, its 95% interval, and the two arms' scores.
    leak, model, metric : the names of what it is about. `leaks` holds a result for each of the study's leaks.
    study : every figure of the study, typed.

    Examples
    --------
    >>> import leakworth as lw, numpy as np
    >>> data = lw.make_nested_classification()
    >>> result = lw.measure_inflation("nearest", data.X, data.y, data.groups)
    >>> list(result.leaks), bool(np.isclose(result.inflation, result.leaky_score - result.correct_score))
    (['child', 'school'], True)
    """

    leak: str
    model: str
    metric: str

    @property
    def inflation(self) -> float:
        """The leaky score less the correct one; for a loss, the other way round."""
        return _number(self._gain.estimate)

    @property
    def interval(self) -> tuple[float, float]:
        """The inflation's 95% interval, over cohorts like this one and over seeds."""
        return self._gain.interval or (math.nan, math.nan)

    @property
    def seed_error(self) -> float:
        """The standard error that comes from the seeds, and that more of them would remove."""
        return _number(self._gain.seed_error)

    @property
    def correct_score(self) -> float:
        """With the leak closed."""
        return _number(self._model.score(self._leak.against, self.metric))

    @property
    def leaky_score(self) -> float:
        """With the leak open."""
        return _number(self._model.score(self._leak.arm, self.metric))

    @property
    def untouched_score(self) -> float:
        """The score of the user's own split as it is."""
        return _number(self._model.score(UNTOUCHED, self.metric) if UNTOUCHED in self._model.scores else None)

    @property
    def correct_sd(self) -> float:
        """The correct score's SD from fold to fold."""
        return _number(self._model.fold_sd[self._leak.against][self.metric])

    @property
    def leaky_sd(self) -> float:
        """The leaky score's SD from fold to fold."""
        return _number(self._model.fold_sd[self._leak.arm][self.metric])

    @property
    def stability_ratio(self) -> float:
        """The correct arm's fold-to-fold SD over the leaky arm's. Past 2, the leaky folds agree suspiciously well."""
        return math.inf if self.leaky_sd == 0 < self.correct_sd else _number(self._gain.stability_ratio)

    @property
    def leaked_gain(self) -> float:
        """The inflation among test rows that had a relative in training."""
        return _number(self._gain.leaked_gain)

    @property
    def other_gain(self) -> float:
        """The inflation among the other test rows."""
        return _number(self._gain.other_gain)

    @property
    def floors(self) -> dict[str, float]:
        """What guessers that see no features score."""
        return {name: _number(scores[self.metric]) for name, scores in self.study.floors.items()}

    @property
    def notes(self) -> list[str]:
        """Reasons to read the numbers with care, leaks that are still open, and guesses about columns."""
        study, reading = self.study, [] if self._gain.interval else [words.reading(self._gain)]
        guessed = [f"{name} was withheld: it {study.corpus.withheld[name]}." for name in study.corpus.guessed]
        return [*filter(None, [self._leak.note]), *reading, *study.cautions, *study.left_open, *guessed]

    @property
    def leaks(self) -> dict[str, "InflationResult"]:
        """Every leak that the study priced, the most valuable first."""
        results = (replace(self, leak=name) for name in self._model.inflation)
        return {result.leak: result for result in sorted(results, key=lambda result: -result.inflation)}

    def to_finding(self) -> Finding:
        """The price in one sentence. It is a WARNING if the interval lies above zero."""
        unnamed = self.study.model_copy(update={"models": {"": self._model}})
        scores = f"{words.score(self.correct_score)} correct, {words.score(self.leaky_score)} leaky"
        summary = f"{words.sentence_case(words.price(unnamed, self._leak))}: {scores}."
        severity = Severity.WARNING if self.interval[0] > 0 else Severity.INFO
        counts = {"inflation": self.inflation, "low": self.interval[0], "high": self.interval[1]}
        known = {name: value for name, value in counts.items() if not math.isnan(value)}
        return Finding("inflation", severity, summary, self._leak.advice, counts=known)

    def __repr__(self) -> str:
        others = [result for result in self.leaks.values() if result.leak != self.leak]
        notes = [note for note in self.notes if self._leak.is_priced or note != self._leak.note]
        return "\n".join([*(result.to_finding().summary for result in [self, *others]), *notes])

    @property
    def _leak(self) -> DescribedLeak:
        return next(leak for leak in self.study.leaks if leak.name == self.leak)

    @property
    def _model(self) -> ModelResult:
        return self.study.models[self.model]

    @property
    def _gain(self) -> Gain:
        return self._model.inflation[self.leak][self.metric]
