"""From a user's cells to validated samples: assign roles, filter rows and choose the features."""

import numpy as np
import pandas as pd

from leakworth.data.columns import (
    FEWEST_IDS,
    as_text,
    find_column,
    holds_dates,
    holds_row_ids,
    is_named_like_an_id,
    is_text,
    plain_spelling,
)
from leakworth.data.ids import read_ids
from leakworth.data.labels import read_labels
from leakworth.data.parts import find_split_column, name_parts
from leakworth.data.read import typed
from leakworth.data.table import COMPUTED, TIME, Samples
from leakworth.data.target import Target, Task, as_target
from leakworth.data.times import ROW_ORDER, order_by, parse_span
from leakworth.errors import InputError, listing, suggestion
from leakworth.settings.roles import Roles

MAX_CLASSES = 1000


def prepare_samples(
    cells: pd.DataFrame, roles: Roles, image: str | None = None, needs_features: bool = True
) -> Samples:
    """Validate a table. No id, group, time or split column is among the features of the result."""
    columns = pd.Index([name for name in cells.columns if not name.startswith(COMPUTED)])

    def named(*names: str | None) -> list[str]:
        return [name if name in columns else find_column(name, columns) for name in names if name is not None]

    (target,), split, images = named(roles.target), named(roles.split), named(image)
    if not split and (found := find_split_column(cells)) not in named(target, *roles.exclude, *roles.features):
        split = named(found)
    groups = named(*(group.column for group in roles.group))
    times = named(*(name for name in roles.time if name != ROW_ORDER))
    reserved = _reserve(
        {
            "target": [target],
            "group": groups,
            "time": times,
            "entity": named(roles.entity),
            "split": split,
            "image": images,
        }
    )
    wanted, suspects, categorical = named(*roles.features), named(*roles.suspect), named(*roles.categorical)
    withheld = dict.fromkeys(named(*roles.exclude), "excluded") | reserved
    for name in [*wanted, *suspects]:
        if name in reserved or (name in suspects and name in withheld):
            raise InputError(f"{name!r} is listed as a feature or a suspect, but it is {withheld[name]}.")
    if roles.embargo and not roles.time:
        raise InputError("an embargo needs a time column.")
    cells = _keep_rows(cells, roles.where)

    keys = {name: read_ids(cells[name], group.pattern) for name, group in zip(groups, roles.group, strict=True)}
    keys |= {name: name_parts(cells[name]) for name in split}
    keys[target] = read_labels(cells[target], as_spelt=target in categorical)
    if images:  # under a name of its own, since a group may be cut out of the same column
        image = f"{images[0]} (file)" if images[0] in groups else images[0]
        keys[image] = read_ids(cells[images[0]]).str.strip()
    if roles.time:
        order = {ROW_ORDER: cells.index} if ROW_ORDER in roles.time else {}
        keys[TIME] = order_by(cells[times].assign(**order))
        parse_span(roles.embargo or 0, keys[TIME])
    table = _complete_rows(pd.DataFrame(keys), {TIME: listing(times)}, roles.incomplete_rows == "drop")
    outcome = _checked_target(table[target], "classification" if target in categorical else roles.task)

    if wanted or images:
        listed = {*wanted, *suspects, *withheld}
        withheld |= {name: "not listed under features" for name in columns if name not in listed}
    kept = [name for name in cells.columns if name.removeprefix(COMPUTED) not in withheld]
    features = typed(cells[kept] if len(table) == len(cells) else cells.loc[table.index, kept], categorical)
    if not wanted:
        chosen = [*suspects, *named(*roles.trusted), *(name for name in columns if COMPUTED + name in cells)]
        judged = (name for name in kept if name.removeprefix(COMPUTED) not in chosen)
        reasons = {name: _why_no_feature(features[name], table[groups]) for name in judged}
        withheld |= {name: reason for name, reason in reasons.items() if reason}
        features = features.drop(columns=[name for name in kept if name in withheld])
    _check_features(features, withheld, may_be_none=bool(images) or not needs_features)
    del withheld[target]
    return Samples(
        pd.concat([table, features], axis=1),
        target,
        outcome.classes is not None,
        groups,
        [name for name in features.columns if not name.startswith(COMPUTED)],
        withheld,
        suspects,
        trusted=named(*roles.trusted),
        positive=_positive(outcome, roles.positive),
        time=times + [ROW_ORDER] * (ROW_ORDER in roles.time),
        embargo=roles.embargo,
        image=image,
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


def _complete_rows(table: pd.DataFrame, shown: dict[str, str], drop: bool) -> pd.DataFrame:
    for name in table.columns:
        rows = table.index[table[name].isna()]
        if len(rows) and (not drop or len(rows) == len(table)):
            raise InputError(
                f"column {shown.get(name, name)!r} has no value in {len(rows):,} of {len(table):,} rows "
                f"(row {listing(rows)}). Fill them in, or set `incomplete_rows: drop` to leave those rows out."
            )
        table = table.drop(rows)
    return table


def _checked_target(column: pd.Series, task: Task) -> Target:
    outcome = as_target(column, task)
    if np.ptp(outcome.values) == 0:
        raise InputError(f"the target {column.name!r} is {outcome.show(0)} in every row.")
    if len(outcome.classes or []) > min(MAX_CLASSES, len(column) / 2):
        raise InputError(
            f"the target {column.name!r} has {column.nunique():,} different values in {len(column):,} rows, so it "
            f"does not look like classes. A study takes up to {MAX_CLASSES:,} of them; or set the task to regression."
        )
    return outcome


def _positive(outcome: Target, name: str | None) -> int:
    classes = [str(label) for label in outcome.classes or []]
    if name is not None and name not in classes:
        raise InputError(f"the positive class {name!r} is not in the target. {suggestion(name, classes)}")
    return 1 if name is None else classes.index(name)


def _why_no_feature(column: pd.Series, groups: pd.DataFrame) -> str | None:
    if not column.count():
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
    floats = features.select_dtypes("floating")
    rows, columns = np.nonzero(np.abs(floats.to_numpy(float, na_value=np.nan)) > 3e38)
    if len(rows):
        places = listing(floats.index[rows[columns == columns[0]]])
        raise InputError(
            f"column {floats.columns[columns[0]]!r} is infinite or too large in row {places}. Empty those cells."
        )
