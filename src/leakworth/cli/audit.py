"""leakworth audit"""

from argparse import Namespace
from dataclasses import replace

import numpy as np
import pandas as pd

from leakworth.checks.audit import audit_folds
from leakworth.checks.findings import Severity
from leakworth.cli.inputs import load_dataset
from leakworth.cli.outputs import show
from leakworth.data.cells import read_cells
from leakworth.data.columns import find_column
from leakworth.data.dataset import Dataset
from leakworth.data.folds import Fold
from leakworth.data.parts import find_split_column, name_parts, part_pairs
from leakworth.data.read import reading
from leakworth.errors import InputError, listing
from leakworth.plan.dealing import deal_groups
from leakworth.plan.repair import cut_in_order
from leakworth.render.audit import to_text


def run(options: Namespace) -> int:
    cells = read_cells(options.table)
    test = read_cells(options.test) if options.test else None
    with reading(f"{options.table} and {options.test}" if options.test else options.table):
        data, folds, origin = _one_table(cells, options) if test is None else _two_tables(cells, test, options)
        report = audit_folds(data, folds, Severity.parse(options.fail_on))
    report = replace(report, metadata={"origin": origin} | report.metadata)
    show(report, to_text(report, options.verbose), options)
    return 0 if report.passed else 1


def _two_tables(train: pd.DataFrame, test: pd.DataFrame, options: Namespace) -> tuple[Dataset, dict[str, Fold], str]:
    if options.split or options.split_on_group or options.split_on_time:
        raise InputError("two files are a split already, so the --split flags do not apply.")
    test = test.rename(columns=lambda name: _same_column(name, train))
    # A column on one side only would make every pair of rows differ.
    lone = [
        name for name in train.columns.symmetric_difference(test.columns) if name != _same_column(options.target, train)
    ]
    cells = pd.concat([train, test])
    data = load_dataset(cells, options, unseen=[*lone, find_split_column(cells) or ""])
    if lone:
        data.notes["columns"] = f"left out {listing(lone)}, which only one file has"
    fold = Fold(np.arange(len(train)), np.arange(len(train), len(cells)))
    return data, {"train vs test": fold}, f"Training rows from {options.table}, test rows from {options.test}."


def _same_column(name: str | None, cells: pd.DataFrame) -> str | None:
    try:
        return name and find_column(name, cells.columns)
    except InputError:
        return name


def _one_table(cells: pd.DataFrame, options: Namespace) -> tuple[Dataset, dict[str, Fold], str]:
    column = find_column(options.split, cells.columns) if options.split else find_split_column(cells)
    data = load_dataset(cells, options, unseen=[column or ""])
    if column and not (options.split_on_group or options.split_on_time):
        pairs = part_pairs(name_parts(cells[column]))
        return (
            data,
            {name: Fold(*sides) for name, sides in pairs.items()},
            f"The split in column {column} of {options.table}.",
        )

    shares, units = np.array([1 - options.test_size, options.test_size]), np.arange(len(data))
    if options.split_on_time:
        if data.times is None:
            raise InputError("--split-on-time needs --time.")
        dealt, how = cut_in_order(data, units, shares), "the latest rows"
    else:
        if options.split_on_group and not data.groups:
            raise InputError("--split-on-group needs --group.")
        if options.split_on_group:
            units = data.units
        dealt = deal_groups(data.strata, units, 2, np.random.default_rng(options.seed), shares)
        how = f"random {'groups' if options.split_on_group else 'rows'} (seed {options.seed})"
    origin = f"No split was given, so leakworth split {options.table} itself, holding out {how}."
    return data, {"train vs test": Fold(np.flatnonzero(dealt == 0), np.flatnonzero(dealt == 1))}, origin
