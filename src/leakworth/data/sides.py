"""A training file and a test file as one table, whose columns must mean the same on both sides."""

from pathlib import Path

import pandas as pd

from leakworth.data.cells import open_table
from leakworth.data.formats.file import TableFile
from leakworth.data.formats.header import Header
from leakworth.data.load import Given
from leakworth.data.read import typed
from leakworth.data.text import as_text, find_column, is_text
from leakworth.errors import InputError, counted, listing, reading
from leakworth.settings.data import Data


def read_sides(paths: list[Path], data: Data) -> tuple[Given, int, list[str]]:
    """The rows of both, how many of them are for training, and the columns that only one file has."""
    files = [open_table(path, data.header, data.named_columns) for path in paths]
    notes = [file.notes for file in files]
    if data.header is None:
        for at, has_header in enumerate([_has_header(*files), _has_header(*files[::-1])]):
            is_list = files[at].width == 1 and not files[at].has_types  # one word says little, so it is always shown
            if has_header != bool(files[at].header):
                files[at] = open_table(paths[at], has_header)
            elif not (has_header and is_list):
                continue
            remedy = "a header; if it is data, give --no-header" if has_header else "data; if it is not, give --header"
            notes[at] = (f"the first row ({listing(files[at].first_row, 3)}) was read as {remedy}",)
    with reading(origin := f"{paths[0]} and {paths[1]}"):
        train, test = _typed_alike(*_named_alike(files[0], files[1], next(iter(data.targets), None)))
    said = tuple(f"in {path}, {note}" for path, own in zip(paths, notes, strict=True) for note in own)
    lone = list(train.columns.symmetric_difference(test.columns))
    return Given(pd.concat([train, test]), origin, notes=said), len(train), lone


def _has_header(file: TableFile, other: TableFile) -> bool:
    """A row of data that is taken for a header could be the very row that leaked, so doubt counts against one."""
    names, others = ({name.casefold() for name in each.first_row if name} for each in (file, other))
    if 2 * len(names & others) > min(len(names), len(others)):
        return max(file.header, other.header) >= (Header.LIKELY if len(names) > 1 else Header.SURE)
    cells = zip(file.first_row, other.cells.items(), strict=False)
    is_row_of_other = all((as_text(column) == cell).any() for cell, (_, column) in cells)
    return file.header == Header.SURE and not is_row_of_other


def _named_alike(train: TableFile, test: TableFile, target: str | None) -> tuple[pd.DataFrame, pd.DataFrame]:
    """By name where both have names, and otherwise by position."""
    is_list = train.cells.shape[1] == test.cells.shape[1] == 1
    if train.header and test.header and not is_list:
        renamed = test.cells.rename(columns=lambda name: find_column(name, train.cells.columns, or_else=name))
        if train.cells.columns.intersection(renamed.columns).empty:
            raise InputError(f"no column is in both: {listing(train.cells)} against {listing(renamed)}.")
        return train.cells, renamed
    model, other = (test, train) if test.header and not train.header else (train, test)
    names, own = model.all_columns, other.all_columns
    if target and other is test and len(own) == len(names) - 1:  # test rows often come without their answers
        names = [name for name in names if name != find_column(target, names)]
    if len(own) != len(names):
        raise InputError(
            f"one has {counted(len(train.all_columns), 'column')} and the other {len(test.all_columns)}, "
            "with no header to match them by. Give both a header, or the same columns."
        )
    renamed = other.cells.rename(columns=dict(zip(own, names, strict=True)))
    return (train.cells, renamed) if other is test else (renamed, test.cells)


def _typed_alike(train: pd.DataFrame, test: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Where a format has typed a column on one side only, the other side is read by itself, or both become text."""
    shared = train.columns.intersection(test.columns)
    uneven = [name for name in shared if is_text(train[name]) != is_text(test[name])]
    if not uneven:
        return train, test
    read = [typed(side, lenient=True) for side in (train, test)]
    sides = [train.copy(deep=False), test.copy(deep=False)]
    for name in uneven:
        are_numbers = all(side[name].dtype.kind in "iuf" for side in read)
        for side, own in zip(sides, read, strict=True):
            side[name] = own[name] if are_numbers else as_text(side[name])
    return sides[0], sides[1]
