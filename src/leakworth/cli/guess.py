"""Guesses at what a table's columns are for, from what each is."""

import re
from typing import Any

from leakworth.checks.hints import group_candidates
from leakworth.data.load import Given
from leakworth.data.prepare import make_table
from leakworth.settings.data import Data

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


def guess_roles(given: Given) -> tuple[dict[str, Any], bool]:
    """The target, and the group, time and split where a column looks like one; and whether the target is named so."""
    table = make_table(Given(given.cells), Data())  # with no origin, a spoiled column is no reason to stop yet
    columns = {name: table.columns[name] for name in given.cells if name in table.columns}
    times = [
        name
        for name, column in columns.items()
        if (column.kind == "date" or TIME_NAME.match(name)) and table.frame[name].nunique() > 10
        if "birth" not in name.lower() and name.lower() != "dob"
    ]
    plain = [name for name, column in columns.items() if column.is_feature and name not in times] or list(given.cells)
    by_name = [name for wanted in TARGET_NAMES for name in plain if name.lower() == wanted]
    target = (by_name or plain[::-1])[0]
    candidates = group_candidates(make_table(Given(given.cells), Data(exclude=[target, *times])))
    groups = [{"column": name, "pattern": pattern} if pattern else name for name, (_, pattern) in candidates.items()]
    return {"target": target, "group": groups, "time": next(iter(times), None), "split": table.split}, bool(by_name)
