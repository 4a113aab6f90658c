"""Find the columns that give the target away."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd

from leakworth.checks.formula import exact_combination
from leakworth.checks.skill import Scorer
from leakworth.data.folds import Fold
from leakworth.data.matrix import pick
from leakworth.data.table import Table
from leakworth.errors import CheckSkippedError
from leakworth.relations.chance import ALPHA, poisson_tail
from leakworth.relations.copies import exact_copies

MOST_ROWS = 10_000
FEWEST_PER_CLASS = 4
PERFECT, NEAR_PERFECT, NOISY_COPY, DOMINANT = 0.999, 0.975, 0.85, 0.35
MOST_DOMINANT = 5

How = Literal["perfect", "near_perfect", "missing", "filled", "flag", "equal", "sum", "product", "dominant"]


@dataclass(frozen=True)
class Giveaway:
    how: How
    columns: list[str]
    skill: float = 0  # of one column on its own
    rows: np.ndarray | None = None  # where it gives the target away, if not everywhere

    @property
    def is_leak(self) -> bool:
        return self.how != "dominant"


@dataclass(frozen=True)
class Sample:
    """The rows that the search reads, with no two equal."""

    rows: np.ndarray
    target: np.ndarray
    classes: int
    units: np.ndarray


def find_giveaways(table: Table) -> list[Giveaway]:
    matrix, sample = table.matrix, table.once(sample_rows)
    values = matrix.values[sample.rows]
    thirds = np.random.default_rng(0).permutation(sample.units.max() + 1)[sample.units] % 3
    folds = [Fold(np.flatnonzero(thirds != third), np.flatnonzero(thirds == third)) for third in range(3)]
    scorer = Scorer(sample.target, sample.classes, [fold for fold in folds if len(fold.train) and len(fold.test)])
    found, dominant = [], {}
    for column, name in enumerate(matrix.names):
        levels, is_category = matrix.levels[column], column in matrix.categories
        is_constant = levels < 2 and not np.isnan(values[:, column]).any()
        if is_constant or (matrix.kinds[column] == "id" and levels > max(20, sample.classes)):
            continue
        skill = scorer.skill(values[:, column], is_category)
        is_real = skill >= DOMINANT and _beats_chance(skill, sample, len(matrix.names))
        is_label_like = sample.classes > 0 and sample.classes <= levels <= sample.classes + 1
        if is_real and skill >= (NOISY_COPY if is_label_like else NEAR_PERFECT):
            found.append(Giveaway("perfect" if skill >= PERFECT else "near_perfect", [name], skill))
        elif partial := _in_some_rows(sample, values[:, column], ALPHA / len(matrix.names)):
            found.append(Giveaway(partial[0], [name], rows=sample.rows[partial[1]]))
        elif is_real:
            dominant[name] = skill
    flagged, rows = {each.columns[0] for each in found}, pick(sample.rows, 2000)
    others = [at for at in matrix.numeric if matrix.names[at] not in flagged]
    if formula := exact_combination(matrix.values[rows][:, others], table.outcome.values[rows]):
        found.append(Giveaway(formula[1], matrix.named(others[term] for term in formula[0])))
    rest = set(dominant).difference(*(each.columns for each in found))
    strongest = sorted(rest, key=lambda name: (-dominant[name], name))[:MOST_DOMINANT]
    return found + [Giveaway("dominant", [name], dominant[name]) for name in strongest]


def sample_rows(table: Table) -> Sample:
    target = table.outcome
    rows = np.flatnonzero(~np.isnan(target.values))
    units = table.units if table.units.max() >= 5 else np.arange(len(table))  # fewer cannot be fitted and scored apart
    if target.classes is not None:
        labels = target.values[rows].astype(int)
        sizes = np.bincount(labels)[labels]
        share = np.where(sizes >= FEWEST_PER_CLASS, MOST_ROWS / len(target.classes) / sizes, 0)
        rows = rows[np.random.default_rng(0).random(len(rows)) < (share if len(rows) > MOST_ROWS else share > 0)]
    rows = pick(rows, MOST_ROWS)
    if len(table.matrix.names) > 1 and not table.image:  # a copy would be predicted from its twin
        rows = rows[np.sort(np.unique(table.once(exact_copies).codes[rows], return_index=True)[1])]
    values = target.values[rows]
    if len(rows) < 12 or values.min() == values.max():
        raise CheckSkippedError(f"it needs 12 rows with a target that varies, and {FEWEST_PER_CLASS} rows in a class")
    if target.classes is None:
        return Sample(rows, values, 0, pd.factorize(units[rows])[0])
    codes = pd.factorize(values, sort=True)[0]
    return Sample(rows, codes, codes.max() + 1, pd.factorize(units[rows])[0])


def _beats_chance(skill: float, sample: Sample, columns: int) -> bool:
    """Whether so many columns would not throw up that skill by luck, by Hoeffding's bound."""
    if not sample.classes:
        return skill * (sample.units.max() + 1) / 2 > np.log(100 * columns)
    sizes = np.bincount(np.unique(sample.units * sample.classes + sample.target) % sample.classes)
    return skill > 0 and 2 * (skill * (sample.classes - 1)) ** 2 / (1 / sizes).sum() > np.log(100 * columns)


def _in_some_rows(sample: Sample, values: np.ndarray, level: float) -> tuple[How, np.ndarray] | None:
    """The rows in which a column equals the quantity; or those, all of one class, that it marks in some way."""
    if not sample.classes:
        return ("equal", rows) if (rows := _copies_some(sample.target, values, level)).any() else None
    gaps = np.isnan(values)
    states: dict[How, np.ndarray] = {"missing": gaps, "filled": ~gaps}
    if np.isin(values, [0, 1]).all() and len(flagged := sample.target[values == 1]):
        states |= {"flag": values == 1} if len(flagged) == (sample.target == flagged[0]).sum() else {}
    for state, rows in states.items():
        if rows.any() and not rows.all() and np.ptp(labels := sample.target[rows]) == 0:
            share = np.mean(sample.target == labels[0])
            if share ** len(np.unique(sample.units[rows])) < level / 100:
                return state, rows
    return None


def _copies_some(target: np.ndarray, values: np.ndarray, level: float) -> np.ndarray:
    """The rows in which a column equals the target, if they are more than a good forecast would hit."""
    rows = (values == target) & (target % 1 != 0)
    if rows.sum() < 2:
        return np.zeros_like(rows)
    distinct, codes, sizes = np.unique(target, return_inverse=True, return_counts=True)
    rows &= sizes[codes] <= 2
    step = np.median(np.diff(distinct))
    near_misses = ((np.abs(values - target) < 20 * step) & (values != target)).sum()
    hits_per_near_miss = max(np.diff(distinct).min() / step / 4, 1e-4)  # from rounding alone, with a margin
    return rows & (poisson_tail(rows.sum(), hits_per_near_miss * (near_misses + 1)) < level)


def crosses(table: Table, fold: Fold, giveaway: Giveaway) -> bool:
    """A trait of an unnamed group predicts its label only while the group is on both sides."""
    matrix, sample = table.matrix, table.once(sample_rows)
    column = matrix.names.index(giveaway.columns[0])
    if not giveaway.skill or matrix.levels[column] <= sample.classes + 1:
        return True
    sides = Fold(*(np.flatnonzero(np.isin(sample.rows, side, kind="table")) for side in fold))
    if min(len(np.unique(sample.target[side])) for side in sides) < 2:
        return True
    values = matrix.values[sample.rows, column]
    if len(np.unique(values)) > len(values) / 2:
        return True
    return Scorer(sample.target, sample.classes, [sides]).skill(values, column in matrix.categories) > NOISY_COPY
