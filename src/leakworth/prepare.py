"""From a user's cells to validated samples: assign roles, filter rows and choose the features."""

import numpy as np
import pandas as pd

from leakworth.errors import InputError, listing, suggestion
from leakworth.groups import read_ids
from leakworth.roles import Roles
from leakworth.samples import Samples
from leakworth.tables.columns import (
    FEWEST_IDS,
    as_text,
    blank_missing,
    find_column,
    holds_dates,
    holds_row_ids,
    is_named_like_an_id,
    is_text,
    plain_spelling,
)
from leakworth.tables.read import typed

MAX_CLASSES = 1000


def prepare_samples(cells: pd.DataFrame, roles: Roles, image: str | None = None) -> Samples:
    """Validate a table. No id, group, time or split column is among the features of the result."""

    def named(*names: str | None) -> list[str]:
        return [find_column(name, cells.columns) for name in names if name is not None]

    (target,), split, images = named(roles.target), named(roles.split), named(image)
    groups = named(*(group.column for group in roles.group))
    reserved = _reserve(
        {"target": [target], "group": groups, "time": named(*roles.time), "split": split, "image": images}
    )
    wanted, excluded = named(*roles.features), named(*roles.exclude)
    for name in wanted:
        if name in reserved:
            raise InputError(f"{name!r} is listed under `features`, but it is {reserved[name]}.")
    cells = _keep_rows(cells, roles.where)

    keys = {name: read_ids(cells[name]) for name in split + images}
    keys |= {name: read_ids(cells[name], group.pattern) for name, group in zip(groups, roles.group, strict=True)}
    if set(groups) & set(images):  # the image keeps its whole name when a group is cut out of it
        keys[f"{images[0]} (file)"] = read_ids(cells[images[0]])
        images = [f"{images[0]} (file)"]
    keys[target] = blank_missing(as_text(cells[target]), words=False).replace("?", None)
    table = _complete_rows(pd.DataFrame(keys), [target, *groups, *images], roles.incomplete_rows == "drop")
    table[target] = _class_labels(table[target], as_spelt=target in named(*roles.categorical))

    withheld = dict.fromkeys(excluded, "excluded") | reserved
    if wanted or images:
        unlisted = set(cells.columns) - set(wanted) - set(withheld)
        withheld |= {name: "not listed under features" for name in cells if name in unlisted}
    candidates = cells.loc[table.index, [name for name in cells if name not in withheld]]
    features = typed(candidates, named(*roles.categorical))
    if not wanted:
        reasons = {name: _why_no_feature(column, table[groups]) for name, column in features.items()}
        withheld |= {name: reason for name, reason in reasons.items() if reason}
        features = features.drop(columns=[name for name in features if name in withheld])
    _check_features(features, withheld, may_be_none=bool(images))
    del withheld[target]
    return Samples(
        pd.concat([table, features], axis=1),
        target,
        groups,
        list(features.columns),
        withheld,
        image=next(iter(images), None),
        split=next(iter(split), None),
        dropped_rows=len(cells) - len(table),
    )


def _reserve(columns_by_role: dict[str, list[str]]) -> dict[str, str]:
    reserved: dict[str, str] = {}
    for role, columns in columns_by_role.items():
        for column in columns:
            if reserved.get(column) in ("the target column", f"the {role} column"):
                raise InputError(f"{column!r} is named as the {role} column, but it is already {reserved[column]}.")
            reserved.setdefault(column, f"the {role} column")
    return reserved


def _keep_rows(cells: pd.DataFrame, where: dict[str, list[str]]) -> pd.DataFrame:
    keep = np.ones(len(cells), dtype=bool)
    for name, values in where.items():
        text = as_text(cells[find_column(name, cells.columns)])
        column, wanted = plain_spelling(text), plain_spelling(pd.Series(values, dtype="str"))
        for value, present in zip(values, wanted.isin(column), strict=True):
            if not present:
                hint = suggestion(value, text.dropna().unique()[:MAX_CLASSES])
                raise InputError(f"no row has {value!r} in column {name!r}. {hint}")
        keep &= column.isin(wanted).to_numpy()
    if not keep.any():
        raise InputError("no row meets all the conditions under `where`.")
    return cells if keep.all() else cells[keep]


def _complete_rows(table: pd.DataFrame, needed: list[str], drop: bool) -> pd.DataFrame:
    for name in needed:
        rows = table.index[table[name].isna()]
        if len(rows) and (not drop or len(rows) == len(table)):
            raise InputError(
                f"column {name!r} has no value in {len(rows):,} of {len(table):,} rows (row {listing(rows)}). "
                "Fill them in, or set `incomplete_rows: drop` to leave those rows out."
            )
        table = table.drop(rows)
    return table


def _class_labels(labels: pd.Series, as_spelt: bool) -> pd.Series:
    labels = labels.str.normalize("NFC").str.replace(r"^(-?\d+)[.,]0*$", r"\1", regex=True)
    firsts = labels.drop_duplicates()
    measured = firsts.str.fullmatch(r"[-+]?[\d.,]+([eE][-+]?\d+)?").all() and len(firsts) > 20
    fractional = firsts.str.contains("[.,]").any()
    if len(firsts) > min(MAX_CLASSES, len(labels) / 2) or (measured and fractional):
        raise InputError(
            f"the target {labels.name!r} has {len(firsts):,} different values in {len(labels):,} rows, so it "
            f"does not look like classes. A study needs a class label, with at most {MAX_CLASSES:,} classes."
        )
    if len(firsts) < 2:
        raise InputError(f"the target {labels.name!r} is {firsts.iloc[0]!r} in every row.")
    spelling = plain_spelling(firsts.str.rstrip("."))
    if not as_spelt and spelling.duplicated().any():
        alike = firsts[spelling == spelling[spelling.duplicated()].iloc[0]]
        places = listing(f"{label!r} (row {row})" for row, label in alike.items())
        raise InputError(
            f"the target {labels.name!r} spells one class in several ways: {places}. "
            "Use one, or declare the column categorical if they are different classes."
        )
    return labels


def _why_no_feature(column: pd.Series, groups: pd.DataFrame) -> str | None:
    if column.isna().all():
        return "empty"
    if holds_dates(column):
        return "holds dates"
    if is_named_like_an_id(str(column.name)) or holds_row_ids(column):
        return "looks like an id"
    if is_text(column) and (distinct := column.nunique()) >= FEWEST_IDS // 2:
        for name, ids in groups.items():
            if distinct == ids.nunique() == column.groupby(ids).nunique().sum():
                return f"another name for {name}"
    return None


def _check_features(features: pd.DataFrame, withheld: dict[str, str], may_be_none: bool) -> None:
    if features.columns.empty and not may_be_none:
        reasons = listing((f"{name} ({reason})" for name, reason in withheld.items()), 10)
        raise InputError(f"no column is left as a feature: {reasons}. List some under `features`.")
    for name, column in features.items():
        if column.dtype.kind == "M":
            raise InputError(f"{name!r} is listed under `features`, but it holds dates.")
        if column.dtype.kind == "f" and len(rows := column.index[(column.abs() > 3e38).fillna(False)]):
            raise InputError(f"column {name!r} is infinite or too large in row {listing(rows)}. Empty those cells.")
