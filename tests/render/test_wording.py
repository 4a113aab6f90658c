"""Findings read as English, and call things what the user calls them."""

import json
import re

import numpy as np
import pandas as pd
import pytest

import leakworth as lw

ONE_WITH_A_PLURAL = re.compile(
    r"(?<![\d,.])(?<!of )(?<!row )1 (\w+ )?(rows|checks|columns|cuts|images|pairs|indices|were)\b"
    r"|(?<![\d,.])1 of \d+ \w+ rows( \([\d.]+%\))? (are|share|have|lie|equal|repeat)\b"
)


def three_parts():
    """Validation and test share a patient, a row and a stretch of time. Training comes before both, and is apart."""
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(90, 3)), columns=list("abc"))
    table = table.assign(
        y=np.arange(90) % 2, patient=np.arange(90) // 2, t=np.arange(90), split=np.repeat(["train", "val", "test"], 30)
    )
    table.loc[88, ["a", "b", "c", "patient", "t"]] = table.loc[58, ["a", "b", "c", "patient", "t"]]
    return table


@pytest.mark.parametrize("names", [{}, {"train": "test", "val": "train", "test": "val"}])
def test_validation_rows_are_called_that(leakworth, names):
    three_parts().replace({"split": names}).to_csv("t.csv", index=False)
    flags = ["--target", "y", "--group", "patient", "--time", "t", "--format", "json"]
    findings = json.loads(leakworth("audit", "t.csv", *flags, expect=1))["findings"]
    for check in ("group_overlap", "duplicate_rows", "temporal_order"):
        ours = [each for each in findings if each["check"] == check and "validation" in each["summary"].split(":")[0]]
        assert ours
        for finding in ours:
            pair, words = finding["summary"].split(": ", 1)
            words += finding["example"]
            assert "validation row" in words
            assert ("training row" in words) == ("train" in pair)
            assert ("test row" in words) == ("test" in pair)


@pytest.mark.parametrize("form", ["text", "markdown", "html"])
def test_one_of_anything_is_singular(leakworth, form):
    table = three_parts()
    table.loc[2, ["a", "b", "c"]] = table.loc[1, ["a", "b", "c"]]
    table.loc[5, "patient"] = table.loc[6, "t"] = None
    table.to_csv("t.csv", index=False)
    printed = leakworth(
        "audit", "t.csv", "--target", "y", "--group", "patient", "--time", "t", "--format", form, expect=1
    )
    for words in ("shares its patient", "is an exact copy", "1 row has no patient", "1 training row repeats"):
        assert words in printed
    assert not ONE_WITH_A_PLURAL.search(printed)


def test_one_check_and_one_column():
    prices = pd.DataFrame({"day": range(30), "close": np.random.default_rng(0).random(30)})
    report = lw.TemporalAudit(cuts=[15]).check(prices, "day", lambda frame: frame)
    assert "1 check ran" in report.to_markdown()
    assert "at 1 cut:" in str(report)
