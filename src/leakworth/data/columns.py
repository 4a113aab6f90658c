"""What each column is, with the evidence. Nothing else in the library decides that."""

import re
from typing import Literal, NamedTuple

import numpy as np
import pandas as pd

from leakworth.data.text import is_text

Kind = Literal["id", "date", "text", "category", "number", "empty"]

ID_NAME = re.compile(r"(?i:(^|[\W_])(id|uuid|guid)$|^id[\W_]|^(index|idx|unnamed: \d+)$)|[a-z]I[dD]$")
DATE = (
    r"(\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.](\d{4}|\d\d)"
    r"|\d\d?[- ][A-Za-z]{3,9}\.?[- ,]+(\d{4}|\d\d)|[A-Za-z]{3,9}\.? \d\d?,? \d{4})([T ,]+\d\d?:\d\d.*)?"
)
FEWEST_IDS = 20  # in a shorter column, all values may differ by chance
FEWEST_WORDS = 4  # in a typical cell of free text; names and labels are shorter
SMALLEST_DRAWN_ID = 1e5  # smaller numbers that never repeat are as likely to be amounts
PEEK = 200


class Column(NamedTuple):
    kind: Kind
    evidence: str  # completes "it ..."
    names_rows: bool = False  # it would tell two copies of one row apart, so they are compared without it

    @property
    def is_feature(self) -> bool:
        """Whether a model sees it without being asked to."""
        return self.kind in ("number", "category", "text") and not self.names_rows


def describe_columns(frame: pd.DataFrame) -> dict[str, Column]:
    """For a frame of numbers, dates and text."""
    floats = frame.iloc[:PEEK].select_dtypes("floating")  # at once, since they may be thousands
    is_fractional = (np.modf(floats.to_numpy(float, na_value=np.nan))[0] > 0).any(0)
    plain = {name for name in floats.columns[is_fractional] if not ID_NAME.search(name)}
    return {name: Column("number", "holds numbers") if name in plain else _describe(frame[name]) for name in frame}


def _describe(column: pd.Series) -> Column:
    if not column.count():
        return Column("empty", "is empty")
    text = column.dropna().head(PEEK) if is_text(column) else None
    is_unique = column.head(5 * PEEK).is_unique and column.is_unique
    never_repeats = is_unique and len(column) >= FEWEST_IDS and not column.hasnans
    if column.dtype.kind == "M" or (text is not None and text.str.fullmatch(DATE).mean() > 0.9):
        return Column("date", "holds dates", never_repeats)
    if ID_NAME.search(str(column.name)):
        return Column("id", "looks like an id, by its name", is_unique)
    if text is None:
        return (_numbered(column) if never_repeats else None) or Column("number", "holds numbers")
    if text.str.count(" ").median() + 1 >= FEWEST_WORDS:
        return Column("text", "holds free text" + " that never repeats" * never_repeats, never_repeats)
    if never_repeats:
        return Column("id", "looks like an id, as it never repeats", True)
    return Column("category", "holds labels that repeat")


def _numbered(column: pd.Series) -> Column | None:
    """A counter, shuffled or not, or long numbers that are spread evenly, as no amount is."""
    values = np.sort(column.to_numpy(float))
    if not np.isfinite(values).all() or (values % 1).any():
        return None
    if np.ptp(values) < 2 * len(values) or column.is_monotonic_increasing:
        return Column("id", "looks like an id, as it counts the rows", True)
    unevenness = np.abs((values - values[0]) / np.ptp(values) - np.linspace(0, 1, len(values))).max()
    if np.median(values) >= SMALLEST_DRAWN_ID and unevenness < 2 / len(values) ** 0.5:  # Kolmogorov's bound
        return Column("id", "looks like an id, as its long numbers are evenly spread and never repeat", True)
    return None
