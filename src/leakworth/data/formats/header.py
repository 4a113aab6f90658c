"""Whether a row of text cells names the columns, gives their units, or is data like the rows below it."""

import re
from collections import Counter
from collections.abc import Sequence
from enum import Enum, IntEnum
from statistics import median

import numpy as np

from leakworth.data.text import MISSING_MARKS, MISSING_WORDS

Row = Sequence[str]
MISSING = frozenset(MISSING_MARKS + MISSING_WORDS)
NUMBER = re.compile(r"[-+\N{MINUS SIGN}(]?[$€£¥]? ?((\d|[.,]\d)[\d.,'\s]*([eE][-+]?\d+)?|[iI]nf(inity)?) ?[$€£¥%)]?")
DIGIT = re.compile(r"\d")
DASHES = re.compile(r"[-=_:+ ]*[-=_]{2}[-=_:+ ]*")
USUAL_NAME = re.compile(
    r"(?i:([^\W\d_]+[ _-])?(id|(file)?name|file|(file)?path|image|url|text|label|class|target|split|subject|patient"
    r"|case|sample|scan|study|slide|video|record|user|key|index|smiles|sequence)s?)|[A-Za-z]*[a-z]I[dD]"
)
RARE = 0.05  # a trait that fewer rows share marks a row as unlike them
FEWEST_ROWS = 10  # with fewer, any row may be the only one of its kind
FEWEST_RISING = 6  # fewer numbers are too often in order by chance
OUTVOTES_A_SLIP = 5  # beside so many cells of data, a word above numbers is a spoiled cell
FEWEST_WORDS = 4  # in free text; names are shorter


class Header(IntEnum):
    """How sure it is that the first row names the columns."""

    ABSENT = 0
    DOUBTFUL = 1  # nothing speaks for it or against it
    LIKELY = 2
    SURE = 3


class Vote(Enum):
    NONE = "says nothing"
    DATA = "is like the cells below"
    ODD = "is unlike the cells below"
    NAME = "can only be a name"


def guess_header(first: Row, below: Sequence[Row]) -> Header:
    """Each cell of the first row is compared with its column, and has a vote."""
    if len(first) > 1:  # joined files repeat their header
        below = [row for row in below if row != first] or below
    columns = [[row[at] for row in below if row[at] not in MISSING] for at in range(len(first))]
    enough = min(FEWEST_ROWS, len(below) / 2)  # a few scattered cells do not show what their column holds
    votes = Counter(_vote(cell, column) for cell, column in zip(first, columns, strict=True) if len(column) >= enough)
    if not first[0] and _counts_rows(columns[0], len(below)):
        return Header.SURE  # an exported index has no name
    if list(first) == ["0"] and not any(map(is_number, columns[0])):
        return Header.SURE  # as pandas names a lone column
    unlike = votes[Vote.NAME] + votes[Vote.ODD]
    if _numbers_are_names(first, below) or unlike > votes[Vote.DATA]:
        return Header.SURE if votes[Vote.NAME] else Header.LIKELY
    if votes[Vote.NAME] and votes[Vote.DATA] < OUTVOTES_A_SLIP * unlike:
        return Header.LIKELY
    names = [cell for cell in first if cell]
    is_list = len(first) == 1
    return Header.ABSENT if votes[Vote.DATA] or is_list or len(set(names)) < len(names) else Header.DOUBTFUL


def gives_units(first: Row, second: Row, below: Sequence[Row]) -> bool:
    """Whether the second row is dashes, or has no digit of its own above columns that hold nothing but numbers."""
    if any(second) and all(DASHES.fullmatch(cell) for cell in second):
        return True
    if any(map(is_number, second)) or all(map(is_number, filter(None, first))):
        return False
    columns = ([row[at] for row in below if row[at] not in MISSING] for at in range(len(second)))
    units = [cell for cell, column in zip(second, columns, strict=True) if column and all(map(is_number, column))]
    units = [unit for unit in units if unit not in MISSING]
    return len(units) > 1 or any(unit[0] + unit[-1] in ("[]", "()") for unit in units)  # one word may be a slip


def is_number(cell: str) -> bool:
    return bool(NUMBER.fullmatch(cell))


def _vote(cell: str, column: list[str]) -> Vote:
    if cell in MISSING or not column:
        return Vote.NONE
    if cell in column:
        return Vote.DATA
    numbers = sum(map(is_number, column))
    if is_number(cell):
        return Vote.DATA if numbers else Vote.NONE
    shared = set.intersection(*map(_marks, column))
    if numbers == len(column) or ("0" in shared and not DIGIT.search(cell)):
        return Vote.NAME
    words = [len(other.split()) for other in column]
    if len(cell.split()) >= FEWEST_WORDS and (median(words) >= FEWEST_WORDS or max(words) == 1):
        return Vote.DATA if max(words) > 1 else Vote.ODD
    is_alike = shared <= _marks(cell) and 2 * len(cell) >= min(map(len, column))
    if is_alike and any(mark not in " _" and not mark.isalpha() for mark in shared):
        return Vote.DATA
    if USUAL_NAME.fullmatch(cell):
        return Vote.NAME
    lone = sum(count == 1 for count in Counter(column).values())
    is_new_level = lone < RARE * len(column)
    is_odd = not is_alike and len(column) >= FEWEST_ROWS
    return Vote.ODD if is_new_level or is_odd or 2 * numbers > len(column) else Vote.NONE


def _marks(cell: str) -> set[str]:
    """The characters of a cell, with all digits as one."""
    return set(DIGIT.sub("0", cell))


def _counts_rows(column: list[str], rows: int) -> bool:
    return len(set(column)) == rows > 0 and all(map(str.isdecimal, column))


def _numbers_are_names(first: Row, below: Sequence[Row]) -> bool:
    """Positions, years and wavelengths differ from each other, and are ordered or spelt as the rows below are not."""
    places = [at for at, cell in enumerate(first) if is_number(cell)]
    if len(places) < 2 or len({first[at] for at in places}) < len(places):
        return False
    shapes = [[DIGIT.sub("0", row[at].lstrip("-")) for row in (first, *below)] for at in places]
    is_spelt_apart = 2 * sum(column[0] not in column[1:] for column in shapes) > len(places)
    steps = np.diff([[_value(row[at]) for at in places] for row in (first, *below)])
    is_ordered = (steps > 0).all(axis=1) | (steps < 0).all(axis=1)
    is_even = is_ordered & np.isclose(steps, steps[:, :1]).all(axis=1)
    patterns = [is_even] * (len(places) > 2) + [is_ordered] * (len(places) >= FEWEST_RISING)
    is_ordered_apart = any(follows[0] and follows[1:].sum() <= RARE * len(below) for follows in patterns)
    return (any if len(below) >= FEWEST_ROWS else all)([is_spelt_apart, is_ordered_apart])


def _value(cell: str) -> float:
    try:
        number = float(cell.replace(",", "."))
    except ValueError:
        return np.nan
    return number if np.isfinite(number) else np.nan
