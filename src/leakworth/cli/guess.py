"""Guesses at what a table's columns are for."""

import re
from typing import Any

import pandas as pd

from leakworth.checks.hints import group_candidates
from leakworth.data.columns import holds_dates, holds_row_ids, is_named_like_an_id
from leakworth.data.dataset import as_dataset
from leakworth.data.parts import find_split_column

TARGET_NAMES = [
    "target",
    "label",
    "class",
    "y",
    "outcome",
    "diagnosis",
    "dx",
    "status",
    "species",
    "response",
    "result",
]
TIME_NAME = re.compile(r"(?i)^(time|timestamp|ts|date|datetime)$")


def guess_roles(table: pd.DataFrame) -> dict[str, Any]:
    """The target, and the group, time and split where a column looks like one."""
    split = find_split_column(table)
    times = [name for name, column in table.items() if holds_dates(column) or TIME_NAME.match(name)]
    times = [
        name for name in times if table[name].nunique() > 10 and "birth" not in name.lower() and name.lower() != "dob"
    ]
    rest = [name for name in table if name not in (split, *times)]
    plain = [name for name in rest if not is_named_like_an_id(name) and not holds_row_ids(table[name])] or list(table)
    by_name = [name for wanted in TARGET_NAMES for name in plain if name.lower() == wanted]
    target = (by_name or plain[::-1])[0]
    candidates = group_candidates(as_dataset(table[[name for name in rest if name != target]]))
    groups = [{"column": name, "pattern": pattern} if pattern else name for name, (_, pattern) in candidates.items()]
    return {
        "target": target,
        "is_sure": bool(by_name),
        "group": groups,
        "time": next(iter(times), None),
        "split": split,
    }
