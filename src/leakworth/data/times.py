"""Times in any usual spelling, as values that can be ordered."""

import re
import warnings
from typing import Any

import numpy as np
import pandas as pd
from pandas.tseries.api import guess_datetime_format

from leakworth.data.durations import parse_duration
from leakworth.data.numbers import parse_numbers
from leakworth.data.text import blank_missing
from leakworth.errors import InputError

ROW_ORDER = "@row"  # stands for the order of the rows, wherever a time column is named
DAY_AND_MONTH = r"^(\d\d?)([-/.])(\d\d?)[-/.](\d{4}|\d\d)\b(.*)"


def parse_times(column: pd.Series) -> pd.Series:
    """Numbers, or datetimes in UTC without a zone."""
    column = column.infer_objects()
    if isinstance(column.dtype, pd.PeriodDtype):
        column = column.dt.to_timestamp()
    if column.dtype.kind in "iu" and not column.hasnans:
        return column.astype(np.int64)
    if column.dtype.kind in "iuf":
        return column.astype(np.float64)
    if column.dtype.kind == "m":
        return column
    if column.dtype.kind != "M":
        text = blank_missing(column.astype("str").str.strip())
        if text.dropna().head(200).str.fullmatch(r"[-+]?\d*[.,]?\d+([eE][-+]?\d+)?").all():
            return parse_times(_numbers(text))
        column = _dates(text)
    return pd.to_datetime(column, utc=True).dt.tz_localize(None)


def order_by(columns: pd.DataFrame) -> pd.Series:
    """One time column, or else the rank of each row by several (year, month, day)."""
    parsed = pd.DataFrame({name: parse_times(column) for name, column in columns.items()})
    if parsed.shape[1] == 1:
        return parsed.iloc[:, 0]
    return parsed.groupby(list(parsed.columns)).ngroup()


def parse_span(span: Any, times: pd.Series) -> Any:
    """A length of time in the units of `times`: a number, or text such as `7 days` for dates."""
    is_number = bool(re.fullmatch(r"\d*\.?\d+([eE][-+]?\d+)?", str(span)))
    if times.dtype.kind not in "mM":
        if not is_number:
            raise InputError(f"the times are numbers, so {span!r} must be a number that is not negative.")
        return int(span) if str(span).isdecimal() else float(span)
    if is_number and float(span):
        raise InputError(f"the times are dates, so {span!r} needs a unit, as in '{span} days'.")
    return parse_duration(span).to_timedelta64()


def _numbers(text: pd.Series) -> pd.Series:
    unpadded = text.str.replace(r"^0+(\d)", r"\1", regex=True)
    numbers = parse_numbers(unpadded.to_frame()).iloc[:, 0]
    try:
        return pd.to_numeric(numbers)
    except ValueError as error:
        raise InputError(f"column {text.name!r} mixes numbers with other text: {error}.") from None


def _dates(text: pd.Series) -> pd.Series:
    codes, spellings = pd.factorize(text)
    written = _year_first(pd.Series(spellings), text)
    with warnings.catch_warnings(action="ignore"):  # pandas warns of each guess that it makes
        dates = pd.to_datetime(written, format="ISO8601", errors="coerce", utc=True)
        for style in (guess_datetime_format(written.iloc[0]), "mixed"):
            # Without digits for a year the parser would fill in today's, and order "Jan" after "Dec".
            left = dates.isna() & written.str.contains(r"\d{4}|\d\W+[A-Za-z]{3}\W+\d\d|^\d\d?:\d\d")
            if style and left.any():
                dates = dates.combine_first(pd.to_datetime(written[left], format=style, errors="coerce", utc=True))
    if dates.isna().any():
        row = text.index[codes == dates.isna().argmax()][0]
        raise InputError(f"row {row} of column {text.name!r} holds {text[row]!r}, which is not a date or a number.")
    return pd.Series(dates.array.take(codes, allow_fill=True), index=text.index, name=text.name)


def _year_first(written: pd.Series, text: pd.Series) -> pd.Series:
    """Rewrite 31/12/2024 and 12/31/2024 as 2024-12-31, once the column shows which number is the day."""
    if not written.str.match(DAY_AND_MONTH).any():
        return written
    parts = written.str.extract(DAY_AND_MONTH).dropna()
    day_first, month_first = (parts[at].astype(int).max() > 12 for at in (0, 2))
    if not day_first and not month_first:
        day_first = bool((parts[1] == ".").all())  # nobody writes the month first with points
    unclear = parts[0].astype(int) != parts[2].astype(int)
    if day_first == month_first and (day_first or unclear.any()):
        value = written[unclear.idxmax()]
        raise InputError(
            f"row {text.index[text == value][0]} of column {text.name!r} holds {value!r}, and the column does not "
            "show whether the day or the month comes first. Write the dates as 2024-12-31."
        )
    day, month = (parts[0], parts[2]) if day_first else (parts[2], parts[0])
    year = parts[3].astype(int)
    year = year.where(year > 99, (year - 69) % 100 + 1969).astype("str")  # as POSIX reads two digits
    return (year + "-" + month.str.zfill(2) + "-" + day.str.zfill(2) + parts[4]).combine_first(written)
