"""Score the arms from their predictions, and measure what each leak is worth."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from leakworth.groups import shared_with_training
from leakworth.intervals import Blocks, Interval, cohort_interval, seed_interval
from leakworth.metrics import Metric, tally
from leakworth.plan import CORRECT, Leak, Plan
from leakworth.predictions import Predictions
from leakworth.samples import Samples
from leakworth.store import Record

Seeds = Sequence[dict[str, Predictions]]  # one model's predictions, by seed and arm


@dataclass(frozen=True)
class Comparer:
    samples: Samples
    units: np.ndarray
    plans: Sequence[Plan]
    metrics: Sequence[Metric]
    is_network: bool = False

    @property
    def design(self) -> str:
        return self.plans[0].design

    def compare(self, seeds: Seeds) -> Record:
        """One model's scores in each arm, and each leak's inflation of each metric."""
        arms = [arm for arm in self.plans[0].arms if arm in seeds[0]]
        folds = {
            arm: {metric.name: [metric.by_fold(self.samples, seed[arm]) for seed in seeds] for metric in self.metrics}
            for arm in arms
        }
        scores = {
            arm: {metric.name: np.array([self._score(metric, seed[arm]) for seed in seeds]) for metric in self.metrics}
            for arm in arms
        }
        spreads = {arm: {name: _fold_sd(values) for name, values in by.items()} for arm, by in folds.items()}
        inflation = {}
        for leak in self.plans[0].leaks:
            if leak.arm in arms and leak.against in arms:
                inflation[leak.name] = {
                    metric.name: self._inflation(leak, metric, seeds, scores, spreads) for metric in self.metrics
                }
        recall = {arm: self._recall([seed[arm] for seed in seeds]) for arm in arms} if self.samples.classes else {}
        return plain(
            {"scores": scores, "fold_scores": folds, "fold_sd": spreads, "inflation": inflation, "recall": recall}
        )

    def contrast(self, leak: Leak, metric: Metric, one: Seeds, other: Seeds) -> Record:
        """How much more a leak is worth to one model than to another, with a paired interval."""
        terms = [(1, one, leak.arm), (-1, one, leak.against), (-1, other, leak.arm), (1, other, leak.against)]
        estimates = sum(
            sign * np.array([self._score(metric, seed[arm]) for seed in seeds]) for sign, seeds, arm in terms
        )
        estimates = metric.sign * np.asarray(estimates)
        return plain({"estimate": estimates.mean(), "interval": self._interval(metric, estimates, terms)})

    def floors(self) -> Record:
        """What guessers that see no features score in the correct arm."""
        guesses = [_guesses(self.samples, plan) for plan in self.plans]
        return plain(
            {
                name: {
                    metric.name: np.mean([metric.score(self.samples, seed[name]) for seed in guesses])
                    for metric in self.metrics
                }
                for name in guesses[0]
            }
        )

    def _score(self, metric: Metric, made: Predictions) -> float:
        if self.design == "kfold":  # that protocol reports the mean of its folds
            return _known(metric.by_fold(self.samples, made)).mean()
        return metric.score(self.samples, made)

    def _inflation(self, leak: Leak, metric: Metric, seeds: Seeds, scores: Record, spreads: Record) -> Record:
        estimates = metric.sign * (scores[leak.arm][metric.name] - scores[leak.against][metric.name])
        correct_sd, leaky_sd = spreads[leak.against][metric.name], spreads[leak.arm][metric.name]
        return {
            "estimate": estimates.mean(),
            "interval": self._interval(metric, estimates, [(1, seeds, leak.arm), (-1, seeds, leak.against)]),
            "by_seed": estimates,
            "stability_ratio": correct_sd / leaky_sd if leaky_sd else np.nan,
            **self._gains(leak, metric, seeds),
        }

    def _interval(self, metric: Metric, estimates: np.ndarray, terms: list[tuple[int, Seeds, str]]) -> Interval | None:
        """For a signed sum of scores. Where both time and groups tie rows together, the wider interval stands."""
        if np.isnan(estimates).any():
            return None
        if self.design == "holdout":
            return seed_interval(estimates)
        rows, times = terms[0][1][0][terms[0][2]].rows, self.samples.times
        strata = self.samples.truth[rows] if metric.is_balanced else np.zeros(len(rows), np.intp)
        ways = [] if times is None else [Blocks.of_time(times[rows], strata)]
        if times is None or self.samples.levels:
            ways.append(Blocks.of_groups(self.units[rows], strata, metric.most_blocks))
        intervals = []
        for blocks in ways:
            influences = np.zeros((len(estimates), len(blocks.sizes)))
            for sign, seeds, arm in terms:
                for at, seed in enumerate(seeds):
                    whole, without = metric.jackknife(self.samples, seed[arm], blocks.codes)
                    influences[at] += sign * (whole - without)
            intervals.append(cohort_interval(estimates, metric.sign * influences, blocks, self.is_network))
        return None if None in intervals else min(filter(None, intervals))

    def _gains(self, leak: Leak, metric: Metric, seeds: Seeds) -> Record:
        """The inflation among the test rows that had a relative in training, and among the rest."""
        gains: dict[str, list[float]] = {"leaked_gain": [], "other_gain": []}
        for plan, seed in zip(self.plans, seeds, strict=True):
            leaked = np.zeros(len(self.samples), bool)
            for fold in plan.arms[leak.arm].folds:
                leaked[shared_with_training(self.units, *fold)] = True
            if self.design != "holdout" and leaked.any():
                leaky, correct = seed[leak.arm], seed[leak.against]
                for values, rows in zip(gains.values(), (leaked[leaky.rows], ~leaked[leaky.rows]), strict=True):
                    if rows.sum() >= 10:
                        gain = metric.score(self.samples, leaky[rows]) - metric.score(self.samples, correct[rows])
                        values.append(metric.sign * gain)
        return {name: _known(np.array(values)).mean() for name, values in gains.items()}

    def _recall(self, seeds: list[Predictions]) -> Record:
        hits, rows, _ = sum(tally(None, self.samples, made, np.zeros_like(made.rows))[0] for made in seeds)  # type: ignore[misc]
        return {str(name): hits[at] / rows[at] if rows[at] else None for at, name in enumerate(self.samples.classes)}


def _guesses(samples: Samples, plan: Plan) -> dict[str, Predictions]:
    truth, classes, parts = samples.truth, len(samples.classes), []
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


def _known(values: np.ndarray) -> np.ndarray:
    return values[~np.isnan(values)] if (~np.isnan(values)).any() else np.array([np.nan])


def _fold_sd(by_seed: list[np.ndarray]) -> float:
    known = _known(np.concatenate(by_seed))
    return known.std(ddof=1) if len(by_seed[0]) > 1 and len(known) > 1 else np.nan


def plain(value: Any) -> Any:
    """As JSON would hold it, with None for a number that is not defined."""
    if isinstance(value, dict):
        return {key: plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple | np.ndarray):
        return [plain(item) for item in value]
    return (float(value) if np.isfinite(value) else None) if isinstance(value, float | np.floating) else value
