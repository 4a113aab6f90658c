"""Score both arms from their predictions, and measure the difference."""

import numpy as np
import pandas as pd

from leakworth.intervals import over_groups, over_seeds, t_interval
from leakworth.metrics import METRICS, guessing_tally, recalls, tally
from leakworth.samples import Samples
from leakworth.splits import CORRECT, LEAKY, Plan
from leakworth.store import Record

MOST_BLOCKS = 1000  # past this many groups, the jackknife leaves out several at a time


def tally_predictions(samples: Samples, predictions: pd.DataFrame) -> dict[str, np.ndarray]:
    """One model's predictions for one seed, as each arm's tallies by block of groups."""
    groups = int(samples.units.max()) + 1
    blocks = np.random.default_rng(0).permutation(groups)[samples.units] % MOST_BLOCKS
    tallies = {}
    for arm, part in predictions.groupby("arm"):
        rows = samples.table.index.get_indexer(part["row"])
        predicted = pd.Index(samples.classes).get_indexer(part["predicted"])
        tallies[arm] = tally(
            samples.labels[rows], predicted, len(samples.classes), blocks[rows], min(groups, MOST_BLOCKS)
        )
    return tallies


def compare(seeds: list[dict[str, np.ndarray]], metrics: list[str], classes: list[str], paired: bool) -> Record:
    """One model's scores in each arm, and the leaky arm's gain, over the tallies of its seeds."""
    tallies = {arm: np.stack([seed[arm] for seed in seeds]) for arm in seeds[0]}
    totals = {arm: blocks.sum(1) for arm, blocks in tallies.items()}
    return {
        "scores": {arm: _scores(total, metrics) for arm, total in totals.items()},
        "recall": {arm: _recall(total, classes) for arm, total in totals.items()},
        "inflation": {name: _inflation(tallies, name, paired) for name in metrics} if LEAKY in tallies else {},
    }


def floors(samples: Samples, plans: list[Plan], metrics: list[str]) -> Record:
    """What two guessers that see no features can expect in the correct arm."""
    guessers = {
        "commonest": lambda counts: np.eye(len(counts))[counts.argmax()],
        "proportional": lambda counts: counts / counts.sum(),
    }
    labels, classes = samples.labels, len(samples.classes)
    scores = {}
    for name, chances in guessers.items():
        totals = [
            sum(
                guessing_tally(labels[test], chances(np.bincount(labels[train], minlength=classes)))
                for train, test in plan.arms[CORRECT]
            )
            for plan in plans
        ]
        scores[name] = _scores(np.array(totals), metrics)
    return scores


def _scores(totals: np.ndarray, metrics: list[str]) -> Record:
    return {name: METRICS[name](totals).tolist() for name in metrics}


def _recall(totals: np.ndarray, classes: list[str]) -> Record:
    pooled = recalls(totals.sum(0)).tolist()
    return {name: None if np.isnan(recall) else recall for name, recall in zip(classes, pooled, strict=True)}


def _inflation(tallies: dict[str, np.ndarray], name: str, paired: bool) -> Record:
    metric, leaky, correct = METRICS[name], tallies[LEAKY], tallies[CORRECT]
    differences = metric(leaky.sum(1)) - metric(correct.sum(1))
    variances = [over_seeds(differences)] if len(differences) > 1 else []
    if paired:
        without = [metric(blocks.sum(1, keepdims=True) - blocks) for blocks in (leaky, correct)]
        variances.append(over_groups((without[0] - without[1]).mean(0)))
    estimate = float(differences.mean())
    return {
        "estimate": estimate,
        "interval": t_interval(estimate, variances) if variances else None,
        "by_seed": differences.tolist(),
    }
