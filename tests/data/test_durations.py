from datetime import timedelta

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from leakworth.data.times import parse_span
from leakworth.errors import InputError

DATES = pd.Series(pd.date_range("2024-01-01", periods=2))
SPELLINGS = {
    timedelta(0): [0, "0", "0.0", "0 days", "P0D"],
    timedelta(minutes=1): ["PT1M", "1m", "1 Min", "60s", "00:01:00"],
    timedelta(minutes=90): ["1h30m", "1 hour, 30 minutes", "PT1.5H", "1.5 hrs"],
    timedelta(hours=12): ["P0.5D", ".5 days", "0.5d", "PT12H"],
    timedelta(days=14): ["2 weeks", "P2W", "2w", "14 Days", "P13DT24H", np.timedelta64(2, "W")],
    timedelta(days=10.5): ["1.5 weeks"],
    timedelta(milliseconds=250): ["250ms", "PT0.25S", "250000 microseconds"],
}


@pytest.mark.parametrize(("span", "length"), [(span, length) for length, spans in SPELLINGS.items() for span in spans])
def test_a_length_of_time_is_read_as_it_is_meant(span, length):
    assert parse_span(span, DATES) == np.timedelta64(length)


@given(st.timedeltas(timedelta(0), timedelta(days=9999)))
def test_timedeltas_are_read_as_they_print(length):
    for span in (length, str(length), str(pd.Timedelta(length)), pd.Timedelta(length).isoformat()):
        assert parse_span(span, DATES) == np.timedelta64(length)


@pytest.mark.parametrize(
    "span", ["P1M", "P1Y", "P1M2D", "P1D2M", "P1MT1M", "1M", "1MS", "1 month", "3mo", "2 Years", np.timedelta64(1, "M")]
)
def test_months_and_years_are_refused_with_what_to_write(span):
    with pytest.raises(InputError, match="'31 days'"):
        parse_span(span, DATES)


@pytest.mark.parametrize("span", ["1,5 days", "1.5.2 days", "1-2 days", "nan", "NaT", "P", "1h30", "9" * 30 + " days"])
def test_what_is_no_length_is_refused(span):
    with pytest.raises(InputError, match="not a length of time"):
        parse_span(span, DATES)


@pytest.mark.parametrize("span", ["-1 days", "-P1D", timedelta(hours=-1)])
def test_a_negative_length_is_refused(span):
    with pytest.raises(InputError, match="negative"):
        parse_span(span, DATES)
