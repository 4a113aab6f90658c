"""From the command line's files and column names to a data set."""

from argparse import Namespace
from collections.abc import Collection

import numpy as np
import pandas as pd

from leakworth.data.columns import find_column
from leakworth.data.dataset import Dataset, as_dataset
from leakworth.data.ids import read_ids
from leakworth.data.labels import read_labels
from leakworth.data.read import load_array, typed
from leakworth.data.times import ROW_ORDER
from leakworth.errors import InputError
from leakworth.settings.roles import check_pattern


def listed(given: list[str]) -> list[str]:
    """The items of a repeated or comma-separated flag."""
    return [item for text in given for item in text.split(",")]


def column_names(given: list[str], cells: pd.DataFrame) -> list[str]:
    """The columns behind repeated or comma-separated flags."""
    names = [name for text in given for name in ([text] if text in cells else text.split(","))]
    return [name if name == ROW_ORDER else find_column(name, cells.columns) for name in names]


def load_dataset(cells: pd.DataFrame, options: Namespace, unseen: Collection[str] = ()) -> Dataset:
    """The index of `cells` holds the row numbers to report."""
    target, entity = (find_column(name, cells.columns) if name else None for name in (options.target, options.entity))
    groups, times, excluded = (column_names(given, cells) for given in (options.group, options.time, options.exclude))
    if options.group_pattern and not groups:
        raise InputError("--group-pattern needs --group.")
    patterns = dict(zip(groups, [check_pattern(options.group_pattern)], strict=False))
    taken = {target, entity, *groups, *times, *excluded, *unseen}
    categorical = column_names(options.categorical, cells)
    data = as_dataset(
        typed(cells[[name for name in cells if name not in taken]], categorical),
        read_labels(cells[target], as_spelt=target in categorical) if target else None,
        pd.DataFrame({name: read_ids(cells[name], patterns.get(name)) for name in groups}) if groups else None,
        cells.assign(**{ROW_ORDER: np.arange(len(cells))})[times] if times else None,
        entities=cells[entity] if entity else None,
        embargo=options.embargo,
        embeddings=load_array(options.embeddings) if options.embeddings else None,
        task="classification" if target in categorical else options.task,
    )
    data.row_numbers = cells.index.to_numpy()
    return data
