"""Guesses at what a table's columns are for, from what each is."""

import re
from typing import Any

from leakworth.data.load import Given
from leakworth.data.prepare import make_table
from leakworth.data.table import Table
from leakworth.data.text import is_text
from leakworth.relations.dates import BIRTH
from leakworth.relations.likely import Candidate, group_candidates
from leakworth.settings.data import Data

# From the surest. A column that ends in one of the first two is the next best.
TARGET_NAMES = "target label class y outcome diagnosis dx survived churn fraud species response result status"
TIME_NAME = re.compile(r"(?i)^(time|timestamp|ts|date|datetime)$")


def guess_roles(given: Given, target: str | None) -> tuple[dict[str, Any], dict[str, Any], bool]:
    """The roles that the table shows, those that it only hints at, and whether the target is more than a guess."""
    cells = Given(given.cells, notes=given.notes)  # with no origin, a spoiled column is no reason to stop yet
    table = make_table(cells, Data(target=target))
    columns = {name: table.columns[name] for name in given.cells if name in table.columns}
    times = [
        name
        for name, column in columns.items()
        if (column.kind == "date" or TIME_NAME.match(name)) and table.frame[name].nunique() > 10
        if not BIRTH.search(name)
    ]
    plain = [name for name, column in columns.items() if column.is_feature and name not in times] or list(given.cells)
    patterns = [*TARGET_NAMES.split(), r".*[\W_](target|label)"]
    by_name = [name for pattern in patterns for name in plain if re.fullmatch(pattern, name, re.IGNORECASE)]
    chosen = table.target or (by_name or plain[::-1])[0]
    candidates = group_candidates(make_table(cells, Data(target=chosen, categorical=_as_spelt(table, chosen))))
    groups = [_group(each) for each in candidates if each.is_strong or (each.is_named and each.kind == "id")]
    roles = {"target": chosen, "group": groups, "time": next(iter(times), None), "split": table.split}
    return roles, {"group": _group(candidates[0])} if candidates else {}, bool(target or by_name)


def _as_spelt(table: Table, target: str) -> list[str]:
    """A guessed target is not refused for how it is spelt."""
    return [target] * is_text(table.frame[target])


def _group(candidate: Candidate) -> Any:
    return {"column": candidate.columns[0], "pattern": candidate.pattern} if candidate.pattern else candidate.columns[0]
