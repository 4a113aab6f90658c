"""Score the arms from their predictions, and measure what each leak is worth."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from leakworth.data.table import Table
from leakworth.fit.predictions import Predictions
from leakworth.plan.plan import CORRECT, Leak, Plan
from leakworth.plan.screen import Screen
from leakworth.price.intervals import (
    FOR_SCORES,
    Blocks,
    Evidence,
    Uncertainty,
    Widening,
    continuity_variance,
    drift,
    over_seeds,
    widening_for,
)
from leakworth.price.metrics import Metric, tally
from leakworth.price.results import Difference, Gain, ModelResult
from leakworth.price.scored import Scored, known

Seeds = Sequence[dict[str, Predictions]]  # one model's predictions, by seed and arm
Terms = list[tuple[int, Scored]]  # a signed sum of scores


@dataclass(frozen=True)
class Comparer:
    table: Table
    screen: Screen
    plans: Sequence[Plan]
    metrics: Sequence[Metric]
    _known_blocks: dict[tuple, list[Blocks]] = field(default_factory=dict, init=False, repr=False)

    @property
    def design(self) -> str:
        return self.plans[0].design

    @cached_property
    def drift(self) -> float:
        return drift(self.table)

    def compare(self, seeds: Seeds) -> ModelResult:
        """One model's scores in each arm, and each leak's inflation of each metric."""
        arms = {
            arm: {metric.name: self._scored(metric, seeds, arm) for metric in self.metrics}
            for arm in self.plans[0].arms
            if arm in seeds[0]
        }

        def each(figure: str) -> Any:
            return {arm: {name: getattr(one, figure) for name, one in by.items()} for arm, by in arms.items()}

        inflation = {}
        for leak in self.plans[0].leaks:
            if leak.arm in arms and leak.against in arms:
                leaked = [self._leaked(plan, leak) for plan in self.plans]
                inflation[leak.name] = {
                    name: self._inflation(leak, leaky, arms[leak.against][name], leaked)
                    for name, leaky in arms[leak.arm].items()
                }
        recall = {arm: self._recall([seed[arm] for seed in seeds]) for arm in arms if self.table.classes}
        return ModelResult(
            scores=each("scores"),
            fold_scores=each("by_fold"),
            fold_sd=each("fold_sd"),
            inflation=inflation,
            recall=recall,
            intervals={arm: {name: self._interval(one) for name, one in by.items()} for arm, by in arms.items()},
        )

    def contrast(self, leak: Leak, metric: Metric, one: Seeds, other: Seeds) -> Difference:
        """How much more a leak is worth to one model than to another, with a paired interval."""
        signed = [(1, one, leak.arm), (-1, one, leak.against), (-1, other, leak.arm), (1, other, leak.against)]
        terms = [(sign * metric.sign, self._scored(metric, seeds, arm)) for sign, seeds, arm in signed]
        return self._difference(terms, self._widening(leak, metric).symmetric())

    def floors(self) -> dict[str, dict[str, float]]:
        """What guessers that see no features score in the correct arm."""
        guesses = [_guesses(self.table, plan) for plan in self.plans]
        return {
            name: {
                metric.name: float(np.mean([metric.score(self.table, seed[name]) for seed in guesses]))
                for metric in self.metrics
            }
            for name in guesses[0]
        }

    def _scored(self, metric: Metric, seeds: Seeds, arm: str) -> Scored:
        return Scored(self.table, metric, [seed[arm] for seed in seeds], averages_folds=self.design == "kfold")

    def _interval(self, scored: Scored) -> tuple[float, float] | None:
        if self.design == "holdout" or np.isnan(scored.scores).any():
            return None
        interval, (low, high) = (
            self._uncertainty(scored.scores, [(1, scored)], FOR_SCORES).interval,
            scored.metric.bounds,
        )
        return interval and (max(interval[0], low), min(interval[1], high))

    def _inflation(self, leak: Leak, leaky: Scored, correct: Scored, leaked: list[np.ndarray]) -> Gain:
        sign = leaky.metric.sign
        return Gain(
            **dict(self._difference([(sign, leaky), (-sign, correct)], self._widening(leak, leaky.metric))),
            stability_ratio=correct.fold_sd / leaky.fold_sd if leaky.fold_sd else None,
            leaked_gain=self._gain(leaky, correct, leaked),
            other_gain=self._gain(leaky, correct, [~rows if rows.any() else rows for rows in leaked]),
        )

    def _widening(self, leak: Leak, metric: Metric) -> Widening:
        """A leak that borrows another's arms has that leak's interval."""
        same = (other for other in self.plans[0].leaks if (other.arm, other.against) == (leak.arm, leak.against))
        return widening_for(next(same).kind, metric)

    def _difference(self, terms: Terms, widening: Widening) -> Difference:
        estimates = np.sum([sign * scored.scores for sign, scored in terms], 0)
        uncertainty = Uncertainty() if np.isnan(estimates).any() else self._uncertainty(estimates, terms, widening)
        return Difference(estimate=estimates.mean(), by_seed=estimates, **uncertainty._asdict())

    def _uncertainty(self, estimates: np.ndarray, terms: Terms, widening: Widening) -> Uncertainty:
        """Where both time and groups tie rows together, the wider interval stands."""
        if self.design == "holdout":
            return over_seeds(estimates)
        (_, first), *others = terms
        metric, rows = first.metric, first.seeds[0].rows
        strata = self.table.truth[rows] if metric.is_balanced else np.zeros(len(rows), np.intp)
        folds = 1 + max(made.folds.max() for _, scored in terms for made in scored.seeds)
        fold_residuals = np.sum([sign * scored.fold_residuals(folds) for sign, scored in terms], 0)
        shares, found = np.bincount(self.screen.units[rows]) / len(rows), []
        is_count = metric.in_points and (metric.reads == "labels" and first is not others[0][1] if others else True)
        continuity = continuity_variance(strata) if is_count else 0
        for blocks in self._blocks(rows, strata, metric):
            influences = np.sum([sign * scored.influences(blocks) for sign, scored in terms], 0)
            evidence = Evidence(estimates, influences, fold_residuals, blocks, shares, self.drift)
            found.append(evidence.uncertainty(widening, continuity))
        return max(found, key=lambda each: np.ptp(each.interval) if each.interval else np.inf)

    def _blocks(self, rows: np.ndarray, strata: np.ndarray, metric: Metric) -> list[Blocks]:
        """Arms that score the same rows get the same blocks, so that each arm's influences are computed once."""
        if (key := (rows.tobytes(), metric.is_balanced, metric.most_blocks)) not in self._known_blocks:
            times = self.table.times
            ways = [] if times is None else [Blocks.of_time(times[rows], strata)]
            if times is None or self.table.levels:
                ways.append(Blocks.of_groups(self.screen.units[rows], strata, metric.most_blocks))
            self._known_blocks[key] = ways
        return self._known_blocks[key]

    def _leaked(self, plan: Plan, leak: Leak) -> np.ndarray:
        """Which rows had a relative in training. Arms that share no test rows have none to compare."""
        leaked = np.zeros(len(self.table), bool)
        for fold in plan.arms[leak.arm].folds if self.design != "holdout" else []:
            leaked[self.screen.relatives.crossing(fold)[0]] = True
        return leaked

    def _gain(self, leaky: Scored, correct: Scored, chosen: list[np.ndarray]) -> float:
        """The inflation among some of each seed's rows."""
        metric, gains = leaky.metric, []
        for one, other, is_chosen in zip(leaky.seeds, correct.seeds, chosen, strict=True):
            if (rows := is_chosen[one.rows]).sum() >= 10:
                gains.append(metric.score(self.table, one[rows]) - metric.score(self.table, other[rows]))
        return metric.sign * known(np.array(gains)).mean()

    def _recall(self, seeds: list[Predictions]) -> dict[str, float | None]:
        hits, rows, _ = sum(tally(None, self.table, made, np.zeros_like(made.rows))[0] for made in seeds)  # type: ignore[misc]
        return {str(name): hits[at] / rows[at] if rows[at] else None for at, name in enumerate(self.table.classes)}


def _guesses(table: Table, plan: Plan) -> dict[str, Predictions]:
    truth, classes, parts = table.truth, len(table.classes), []
    for number, (train, test) in enumerate(plan.arms[CORRECT].folds):
        shares = np.bincount(truth[train], minlength=classes) / len(train) if classes else None
        guess = truth[train].mean() if shares is None else shares.argmax()
        scores = None if shares is None else np.tile(shares, (len(test), 1))
        parts.append(Predictions(test, np.full(len(test), number), np.full(len(test), guess), scores))
    constant = Predictions.joined(parts)
    if constant.scores is None:
        return {"mean": constant}
    # Evenly spread draws give every class its expected share of each guess, without the luck of a random one.
    draws = np.empty(len(constant.rows))
    for label in range(classes):
        own = truth[constant.rows] == label
        draws[own] = (np.arange(own.sum()) + 0.5) / max(own.sum(), 1)
    guessed = constant.scores.mean(0).cumsum()[:-1].searchsorted(draws)
    return {"commonest": constant, "proportional": Predictions(constant.rows, constant.folds, guessed, constant.scores)}
