"""Cross-validation splitters for scikit-learn."""

import warnings
from collections.abc import Iterator
from typing import Any, Literal

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.model_selection import check_cv

from leakworth.checks.audit import as_fold, audit_fold
from leakworth.checks.findings import LeakageError, LeakageWarning, Report, Severity
from leakworth.data.dataset import as_dataset, take_columns
from leakworth.data.folds import Fold
from leakworth.data.ids import entity_codes, linked
from leakworth.errors import InputError
from leakworth.plan.dealing import deal_groups, folds_of


def grouped_kfold(n_samples: int, groups: Any, n_splits: int = 5, *, y: Any = None, seed: int = 0) -> Iterator[Fold]:
    """Folds in which no group, at any level or in any spelling, is on both sides. `y` stratifies them."""
    data = as_dataset(np.empty((n_samples, 0)), y, groups)
    if not data.groups or n_splits < 2:
        raise InputError("grouped_kfold needs groups, and at least 2 splits.")
    for name, ids in data.groups.items():
        if ids.hasnans:
            raise InputError(f"{ids.isna().sum():,} rows have no {name}. Fill them in, or leave those rows out.")
    return iter(folds_of(deal_groups(data.strata, data.units, n_splits, np.random.default_rng(seed)), n_splits))


class AuditingSplitter(BaseEstimator):
    """Yields another splitter's folds, and audits all of them before it yields the first.

    `on_fail` is "raise" (a `LeakageError`), "warn" or "collect". Either way `reports` holds one report per
    fold of the latest `split`. The other arguments are those of `audit_split`. Give `times` and `entities` as
    column names, or route them as metadata, where `X` will be a subset, as in nested cross-validation.
    """

    __metadata_request__split = {"groups": True, "times": True, "entities": True, "embeddings": True}

    def __init__(
        self,
        cv: Any = 5,
        on_fail: Literal["raise", "warn", "collect"] = "raise",
        *,
        groups: Any = None,
        times: Any = None,
        embargo: Any = None,
        entities: Any = None,
        embeddings: Any = None,
        fail_on: Severity | str = Severity.WARNING,
    ) -> None:
        if on_fail not in ("raise", "warn", "collect"):
            raise InputError(f"on_fail is {on_fail!r}. Use 'raise', 'warn' or 'collect'.")
        self.cv = list(cv) if isinstance(cv, Iterator) else cv  # a generator could be neither reused nor pickled
        self.on_fail = on_fail
        self.groups = groups
        self.times = times
        self.embargo = embargo
        self.entities = entities
        self.embeddings = embeddings
        self.fail_on = fail_on
        self.reports: list[Report] = []

    def split(
        self, X: Any, y: Any = None, groups: Any = None, times: Any = None, entities: Any = None, embeddings: Any = None
    ) -> Iterator[Fold]:
        given = {"groups": groups, "times": times, "entities": entities, "embeddings": embeddings}
        roles = {name: getattr(self, name) if value is None else value for name, value in given.items()}
        target = y if np.ndim(y) == 1 or np.shape(y)[1:] == (1,) else None
        data = as_dataset(X, target, embargo=self.embargo, **roles)
        inner = check_cv(self.cv, y, classifier=data.target is not None and data.target.classes is not None)
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "The groups parameter is ignored")  # the audit uses them
            splits = inner.split(X, y, self._inner_groups(X, groups))
            folds = [as_fold(train, test, len(data)) for train, test in splits]
        self.reports = [audit_fold(data, fold, Severity.parse(self.fail_on)) for fold in folds]
        failed = [report for report in self.reports if not report.passed]
        if failed and self.on_fail == "raise":
            raise LeakageError(failed[0])
        if failed and self.on_fail == "warn":
            warnings.warn(f"{len(failed)} of {len(folds)} folds failed.\n{failed[0]}", LeakageWarning, stacklevel=2)
        return iter(folds)

    def get_n_splits(self, X: Any = None, y: Any = None, groups: Any = None, **_: Any) -> int:
        return check_cv(self.cv).get_n_splits(X, y, self._inner_groups(X, groups))

    def _inner_groups(self, X: Any, groups: Any) -> Any:
        """The groups as the one flat array that scikit-learn's splitters take."""
        if groups is not None and np.ndim(groups) == 1:
            return groups
        levels = take_columns(X, groups=self.groups if groups is None else groups)[1].get("groups")
        return None if levels is None else linked([entity_codes(ids) for _, ids in levels.items()], len(levels))
