"""Features that give the target away."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from leakworth.checks.duplicates import has_copies, patterns
from leakworth.checks.findings import Finding, Severity
from leakworth.checks.formula import exact_combination
from leakworth.checks.skill import Scorer
from leakworth.data.columns import is_named_like_an_id
from leakworth.data.dataset import CheckSkippedError, Dataset
from leakworth.data.folds import Fold
from leakworth.data.matrix import pick
from leakworth.errors import listing
from leakworth.relations.chance import ALPHA, poisson_tail

CHECK = "target_leakage"
MOST_ROWS = 10_000
FEWEST_PER_CLASS = 4
PERFECT, NEAR_PERFECT, NOISY_COPY, DOMINANT = 0.999, 0.975, 0.85, 0.35
DROP = "If it is not known at the time of prediction, drop it. `leakworth measure --suspect` prices it."


@dataclass(frozen=True)
class _Sample:
    """The rows that the check reads, with no two equal."""

    rows: np.ndarray
    target: np.ndarray
    classes: int
    units: np.ndarray


def check(data: Dataset, fold: Fold | None = None) -> list[Finding]:
    findings = data.once(_screen)
    return findings if fold is None else [finding for finding in findings if _crosses(data, fold, finding)]


def _screen(data: Dataset) -> list[Finding]:
    features, sample = data.require_features(), data.once(_sample)
    values = features.values[sample.rows]
    thirds = np.random.default_rng(0).permutation(sample.units.max() + 1)[sample.units] % 3
    folds = [Fold(np.flatnonzero(thirds != third), np.flatnonzero(thirds == third)) for third in range(3)]
    scorer = Scorer(sample.target, sample.classes, [fold for fold in folds if len(fold.train) and len(fold.test)])
    findings, dominant = [], {}
    for column, name in enumerate(features.names):
        levels, is_category = features.levels[column], column in features.categories
        is_constant = levels < 2 and not np.isnan(values[:, column]).any()
        if is_constant or (is_named_like_an_id(name) and levels > max(20, sample.classes)):
            continue
        skill = scorer.skill(values[:, column], is_category)
        is_real = skill >= DOMINANT and _beats_chance(skill, sample, len(features.names))
        is_label_like = sample.classes > 0 and sample.classes <= levels <= sample.classes + 1
        if is_real and skill >= (NOISY_COPY if is_label_like else NEAR_PERFECT):
            how = "perfectly" if skill >= PERFECT else "almost perfectly"
            summary = f"{name} alone predicts the target {how} ({_words(skill, sample)})."
            severity = Severity.CRITICAL if skill >= PERFECT else Severity.WARNING
            findings.append(replace(_finding(data, severity, summary, [column]), counts={"skill": round(skill, 4)}))
        elif partial := _partial(data, sample, column, values[:, column]):
            findings.append(partial)
        elif is_real:
            dominant[name] = skill
    flagged = [name for finding in findings for name in finding.columns]
    findings += _combination(data, sample, [at for at in features.numeric if features.names[at] not in flagged])
    flagged = [name for finding in findings for name in finding.columns]
    strongest = sorted(set(dominant) - set(flagged), key=lambda name: (-dominant[name], name))[:5]
    if strongest:
        summary = (
            f"Strong on their own: {', '.join(f'{name} ({_words(dominant[name], sample)})' for name in strongest)}."
        )
        advice = "Honest features can be this strong. Check that each is known at the time of prediction."
        counts = {name: round(dominant[name], 4) for name in strongest}
        findings.append(Finding("dominant_features", Severity.INFO, summary, advice, [], strongest, counts))
    return findings


def _sample(data: Dataset) -> _Sample:
    target = data.require_target()
    rows = np.flatnonzero(~np.isnan(target.values))
    units = data.units if data.units.max() >= 5 else np.arange(len(data))  # fewer cannot be fitted and scored apart
    if target.classes is not None:
        labels = target.values[rows].astype(int)
        sizes = np.bincount(labels)[labels]
        share = np.where(sizes >= FEWEST_PER_CLASS, MOST_ROWS / len(target.classes) / sizes, 0)
        rows = rows[np.random.default_rng(0).random(len(rows)) < (share if len(rows) > MOST_ROWS else share > 0)]
    rows = pick(rows, MOST_ROWS)
    if len(data) > MOST_ROWS:
        data.notes[CHECK] = f"read a sample of {len(rows):,} rows"
    if len(data.require_features().names) > 1 and data.once(has_copies):  # a copy would be predicted from its twin
        rows = rows[np.sort(np.unique(data.once(patterns)[rows], return_index=True)[1])]
    values = target.values[rows]
    if len(rows) < 12 or values.min() == values.max():
        raise CheckSkippedError(f"it needs 12 rows with a target that varies, and {FEWEST_PER_CLASS} rows in a class")
    if target.classes is None:
        return _Sample(rows, values, 0, pd.factorize(units[rows])[0])
    codes = pd.factorize(values, sort=True)[0]
    return _Sample(rows, codes, codes.max() + 1, pd.factorize(units[rows])[0])


def _beats_chance(skill: float, sample: _Sample, columns: int) -> bool:
    """Whether so many columns would not throw up that skill by luck, by Hoeffding's bound."""
    if not sample.classes:
        return skill * (sample.units.max() + 1) / 2 > np.log(100 * columns)
    sizes = np.bincount(np.unique(sample.units * sample.classes + sample.target) % sample.classes)
    return skill > 0 and 2 * (skill * (sample.classes - 1)) ** 2 / (1 / sizes).sum() > np.log(100 * columns)


def _words(skill: float, sample: _Sample) -> str:
    if not sample.classes:
        return f"R² {skill:.3f}"
    return f"balanced accuracy {(1 + skill * (sample.classes - 1)) / sample.classes:.3f}"


def _finding(
    data: Dataset, severity: Severity, summary: str, columns: list[int], rows: np.ndarray | None = None
) -> Finding:
    features, row = data.require_features(), (data.once(_sample).rows if rows is None else rows)[0]
    value, labels = features.values[row, columns[0]], features.categories.get(columns[0])
    shown = "nothing" if np.isnan(value) else f"{value:g}" if labels is None else repr(labels[int(value)])
    example = f"row {data.row_numbers[row]} holds {shown}, and its target is {data.require_target().show(row)}"
    finding = Finding(CHECK, severity, summary, DROP, columns=features.named(columns), example=example)
    return finding if rows is None else replace(finding, rows=data.numbered(rows), counts={"rows": len(rows)})


def _partial(data: Dataset, sample: _Sample, column: int, values: np.ndarray) -> Finding | None:
    """A column that gives the target away in some rows only."""
    features = data.require_features()
    level = ALPHA / len(features.names)
    if sample.classes:
        state, chosen = _marks_one_class(sample, values, level)
        claim = f"is {state} only where the target is {data.require_target().show(sample.rows[chosen.argmax()])}"
    else:
        claim, chosen = "equals the target in some rows", _copies_some(sample.target, values, level)
    if not chosen.any():
        return None
    summary = f"{features.names[column]} {claim} ({chosen.sum():,} of {len(chosen):,} rows read)."
    return _finding(data, Severity.WARNING, summary, [column], sample.rows[chosen])


def _marks_one_class(sample: _Sample, values: np.ndarray, level: float) -> tuple[str, np.ndarray]:
    """The rows, all of one class, in which the column is missing, is filled in, or is a flag for the whole class."""
    gaps = np.isnan(values)
    states = {"missing": gaps, "filled in": ~gaps}
    if np.isin(values, [0, 1]).all() and len(flagged := sample.target[values == 1]):
        states |= {"set": values == 1} if len(flagged) == (sample.target == flagged[0]).sum() else {}
    for state, rows in states.items():
        if rows.any() and not rows.all() and np.ptp(labels := sample.target[rows]) == 0:
            share = np.mean(sample.target == labels[0])
            if share ** len(np.unique(sample.units[rows])) < level / 100:
                return state, rows
    return "", np.zeros(len(values), bool)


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


def _combination(data: Dataset, sample: _Sample, columns: list[int]) -> list[Finding]:
    features, rows = data.require_features(), pick(sample.rows, 2000)
    found = exact_combination(features.values[rows][:, columns], data.require_target().values[rows])
    if not found:
        return []
    terms = [columns[term] for term in found[0]]
    summary = f"The target is an exact {found[1]} of {listing(features.named(terms), 10)}."
    return [_finding(data, Severity.CRITICAL, summary, terms)]


def _crosses(data: Dataset, fold: Fold, finding: Finding) -> bool:
    """A trait of an unnamed group predicts its label only while the group is on both sides."""
    features, sample = data.require_features(), data.once(_sample)
    column = features.names.index(finding.columns[0])
    if "skill" not in finding.counts or features.levels[column] <= sample.classes + 1:
        return True
    sides = Fold(*(np.flatnonzero(np.isin(sample.rows, side, kind="table")) for side in fold))
    if min(len(np.unique(sample.target[side])) for side in sides) < 2:
        return True
    values = features.values[sample.rows, column]
    if len(np.unique(values)) > len(values) / 2:
        return True
    return Scorer(sample.target, sample.classes, [sides]).skill(values, column in features.categories) > NOISY_COPY
