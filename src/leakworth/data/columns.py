"""What a column is: its name as the user typed it, its missing cells, and whether it holds ids or dates."""

import re
import unicodedata
from collections.abc import Iterable

import numpy as np
import pandas as pd

from leakworth.errors import InputError, suggestion

MISSING_MARKS = ["", "NA", "N/A", "n/a", "#N/A", "NaN", "nan", "NAN", "NULL", "null", "<NA>", "NaT"]
# These mean "missing" among numbers and ids, but may be real categories.
MISSING_WORDS = [
    "na",
    "none",
    "None",
    "NONE",
    "unknown",
    "Unknown",
    "UNKNOWN",
    "missing",
    "?",
    "-",
    "--",
    ".",
]
ID_NAME = re.compile(r"(?i:(^|[\W_])(id|uuid|guid)$|^id[\W_]|^(index|idx|unnamed: \d+)$)|[a-z]I[dD]$")
DATE = (
    r"(\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.](\d{4}|\d\d)"
    r"|\d\d?[- ][A-Za-z]{3,9}\.?[- ,]+(\d{4}|\d\d)|[A-Za-z]{3,9}\.? \d\d?,? \d{4})([T ,]+\d\d?:\d\d.*)?"
)
FEWEST_IDS = 20  # in a shorter column, all values may differ by chance


def find_column(name: str, columns: Iterable[str]) -> str:
    """The column of that name, in any letter case or spacing if no name matches exactly."""
    columns = list(columns)
    if name in columns:
        return name
    matches = [column for column in columns if _loose(column) == _loose(name)]
    if len(matches) != 1:
        raise InputError(f"there is no column {name!r}. {suggestion(name, columns)}")
    return matches[0]


def _loose(name: str) -> str:
    return re.sub(r"[\s_-]+", "", unicodedata.normalize("NFKC", name)).casefold()


def is_text(column: pd.Series) -> bool:
    return isinstance(column.dtype, pd.StringDtype)


def as_text(column: pd.Series) -> pd.Series:
    """Any column as stripped text, with whole numbers written without a point."""
    text = column.astype("str").str.strip()
    return text.str.replace(r"\.0$", "", regex=True) if column.dtype.kind == "f" else text


def blank_missing(column: pd.Series, words: bool = True) -> pd.Series:
    """A text column with the usual spellings of "no value" as missing."""
    return column.mask(column.isin(MISSING_MARKS + MISSING_WORDS if words else MISSING_MARKS))


def plain_spelling(ids: pd.Series) -> pd.Series:
    """Text ids without their differences in case, spaces and number spelling (7, 7.0, 007)."""
    plain = ids.str.lower()
    odd = (~(ids.str.isascii() & ids.str.isalnum()) | ids.str.startswith("0")).to_numpy()  # patterns are slow
    spelt = ids[odd] if ids.str.isascii().all() else ids[odd].str.normalize("NFKC")
    spelt = spelt.str.lower().str.replace(r"\s+", "", regex=True)
    plain[odd] = spelt.str.replace(r"^0*(\d+)(\.0*)?$", r"\1", regex=True).array
    return plain


def holds_dates(column: pd.Series) -> bool:
    if column.dtype.kind == "M":
        return True
    return is_text(column) and column.dropna().head(200).str.fullmatch(DATE).mean() > 0.9


def is_named_like_an_id(name: str) -> bool:
    return bool(ID_NAME.search(name))


def holds_row_ids(column: pd.Series) -> bool:
    """Whether a column names its rows: text that never repeats, or a row counter, shuffled or not."""
    if len(column) < FEWEST_IDS or not (is_text(column) or column.dtype.kind in "iu"):
        return False
    if column.hasnans or not column.head(1000).is_unique or not column.is_unique:
        return False
    if is_text(column):
        return True
    values = column.to_numpy()
    return bool(np.ptp(values.astype(float)) < 2 * len(values) or column.is_monotonic_increasing)
