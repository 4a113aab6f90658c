"""Plan a study's two arms: which rows each fold trains on and which it scores."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from leakworth.design import Design
from leakworth.errors import InputError
from leakworth.folds import Fold
from leakworth.store import read_frame, write_frame

CORRECT, LEAKY = "correct", "leaky"
MOST_BUNDLES = 4096
SIDES = ["unused", "train", "test"]


@dataclass(frozen=True)
class Plan:
    """The folds of each arm, for one seed."""

    seed: int
    arms: dict[str, list[Fold]]

    def save(self, path: Path, rows: pd.Index) -> None:
        """Write one column per arm and fold, which says on which side each row is."""
        columns = {}
        for arm, folds in self.arms.items():
            for number, fold in enumerate(folds):
                sides = np.zeros(len(rows), dtype=np.int8)
                sides[fold.train], sides[fold.test] = SIDES.index("train"), SIDES.index("test")
                columns[f"{arm}/{number}"] = pd.Categorical.from_codes(sides, SIDES)
        write_frame(path, pd.DataFrame(columns, index=rows.rename("row")), seed=self.seed)

    @classmethod
    def load(cls, path: Path) -> "Plan":
        frame, about = read_frame(path)
        arms: dict[str, list[Fold]] = {}
        for name, sides in frame.items():
            fold = Fold(np.flatnonzero(sides == "train"), np.flatnonzero(sides == "test"))
            arms.setdefault(name.rpartition("/")[0], []).append(fold)
        return cls(about["seed"], arms)


def plan_arms(labels: np.ndarray, units: np.ndarray, design: Design, seed: int) -> Plan:
    """The correct arm never divides a unit; the leaky arm does.

    `units` are codes from 0, in order of first appearance. Where no unit has two rows nothing can
    leak, and there is no leaky arm.
    """
    rows = np.arange(len(units))
    if design.design == "holdout":
        correct, leaky = ([hold_out(codes, design.test_share, seed)] for codes in (units, rows))
    else:
        random = np.random.default_rng(seed)
        whole = deal_groups(labels, units, design.folds, random)
        mixed = _reopen(whole, labels, units, random)
        correct, leaky = folds_of(whole, design.folds), folds_of(mixed, design.folds)
    repeats = units.max() + 1 < len(units)
    return Plan(seed, {CORRECT: correct, LEAKY: leaky} if repeats else {CORRECT: correct})


def folds_of(dealt: np.ndarray, count: int) -> list[Fold]:
    return [Fold(np.flatnonzero(dealt != number), np.flatnonzero(dealt == number)) for number in range(count)]


def hold_out(units: np.ndarray, test_share: float, seed: int) -> Fold:
    """Permute the units and hold out the last of them."""
    count = int(units.max()) + 1
    held = round(count * test_share)
    if not 0 < held < count:
        raise InputError(f"Holding out {test_share:.0%} of {count:,} groups leaves one side empty.")
    tested = np.zeros(count, dtype=bool)
    tested[np.random.default_rng(seed).permutation(count)[-held:]] = True
    return Fold(np.flatnonzero(~tested[units]), np.flatnonzero(tested[units]))


def deal_groups(
    labels: np.ndarray, units: np.ndarray, folds: int, random: np.random.Generator, sizes: np.ndarray | None = None
) -> np.ndarray:
    """Each row's fold, with units kept whole and every class spread as evenly, or by `sizes`, as they allow."""
    count, classes = int(units.max()) + 1, int(labels.max()) + 1
    if count < folds:
        raise InputError(
            f"{folds} folds need at least {folds} separate groups, and there are {count}. "
            "Check the group column, or ask for fewer folds."
        )
    class_sizes = np.bincount(labels)
    # Units that weigh most in some class go first, so that light ones can even the folds out. The
    # jitter makes each seed deal differently when all the weights differ.
    weights = np.bincount(units, 1 / class_sizes[labels]) * random.uniform(0.5, 1.5, count)
    bundle_of_unit = np.empty(count, dtype=np.intp)
    bundle_of_unit[np.argsort(-weights)] = np.arange(count) % MOST_BUNDLES  # bounds the loop below
    bundles = bundle_of_unit[units]
    tallies = np.bincount(bundles * classes + labels, minlength=min(count, MOST_BUNDLES) * classes)
    shares = tallies.reshape(-1, classes) / np.maximum(class_sizes, 1)

    room = np.ones(folds) if sizes is None else sizes / sizes.mean()
    loads = np.zeros((folds, classes))
    dealt = np.empty(len(shares), dtype=np.intp)
    for bundle, share in enumerate(shares):
        # How much the sum of squared loads over room would grow, less a term that is the same for all folds.
        growth = loads @ share / room + share @ share / 2 * (1 / room - 1)
        dealt[bundle] = np.lexsort((loads @ class_sizes / room, growth.round(15)))[0]
        loads[dealt[bundle]] += share
    return random.permutation(folds)[dealt[bundles]] if sizes is None else dealt[bundles]


def _reopen(whole: np.ndarray, labels: np.ndarray, units: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """Keep one row of each unit in its fold, and permute the folds of the others within each class."""
    shuffled = random.permutation(len(units))
    moving = np.delete(shuffled, np.unique(units[shuffled], return_index=True)[1])
    donors = random.permutation(moving)
    mixed = whole.copy()
    mixed[moving[np.argsort(labels[moving], kind="stable")]] = whole[donors[np.argsort(labels[donors], kind="stable")]]
    return mixed
