"""The pages of an audit, a look-ahead audit and a search for duplicate images."""

import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from PIL import Image

import leakworth as lw
from leakworth.checks.audit import CHECKS
from leakworth.lookahead.report import Lookahead
from leakworth.render import audit, figures
from leakworth.render.report import report_page

CLOSE = np.random.default_rng(0).random(24)


def centred(frame):
    return frame.assign(smooth=frame["close"].rolling(3, center=True, min_periods=1).mean() + frame.index / 25)


def examined(times):
    return lw.TemporalAudit(leakage_threshold=1.1).check(pd.DataFrame({"t": times, "close": CLOSE}), "t", centred)


def test_a_passed_audit_lists_what_ran_and_what_to_name():
    report = lw.audit_split(None, None, [0, 1], [2], groups=["ann", "bo", "cy"])
    for text in (str(report), report.to_markdown(), report.to_html()):
        assert "group_overlap: looked for a group on both sides" in text
    assert "name the time column" in report.to_html()
    assert "as the group" not in report.to_html()
    assert set(CHECKS) <= set(audit.LOOKS_FOR)


def test_a_column_that_looks_ahead_has_one_severity_and_a_remedy(study):
    report = examined(range(24))
    assert report.breached_columns[0].severity == "MEDIUM"
    found = {"lookahead": report, "report": report.to_report()}
    for page in (report.to_html(), report_page([study.model_copy(update=found)])):
        assert re.findall(r'"badge">(\w+)</span> <code>lookahead', page) == ["CRITICAL"]
    for text in (str(report), report.to_markdown(), report.to_html()):
        assert "MEDIUM" not in text
        assert "end the window at the row" in text
        assert "test_audit_pages.py:centred" in text


@pytest.mark.parametrize(
    ("start", "zone", "first", "axis"),
    [
        ("2024-01-01", "Asia/Tokyo", "2024-01-01 00:00:00+09:00", "time (UTC+09:00)"),
        ("2024-03-31", "Europe/Paris", "2024-03-30 23:00:00+00:00", "time (UTC)"),  # the clocks change
        ("2024-01-01", None, "2024-01-01 00:00:00", "time"),
    ],
)
def test_a_files_times_keep_their_zone_or_say_that_they_are_utc(leakworth, start, zone, first, axis):
    times = pd.date_range(start, periods=24, freq="h", tz=zone)
    pd.DataFrame({"t": times, "close": CLOSE}).to_csv("prices.csv", index=False)
    Path("ahead.py").write_text("def build(frame):\n    return frame.assign(next=frame['close'].shift(-1))\n")
    command = ["lookahead", "prices.csv", "--time", "t", "--function", "ahead.py:build", "--cuts", "1"]
    stored = Lookahead.model_validate_json(leakworth(*command, "--format", "json", expect=1))
    assert (stored.function, stored.origin, stored.span[0]) == ("ahead.py:build", "prices.csv", first)
    assert f">{axis}<" in figures.timeline(stored).svg
    assert str(examined(times.astype(str)).span[0]) == first


def test_durations_are_drawn_too():
    assert ">time (seconds)<" in figures.timeline(examined(pd.to_timedelta(range(24), "s"))).svg


def test_duplicates_shows_the_pairs_that_cross(leakworth):
    pictures = np.random.default_rng(0).integers(256, size=(3, 64, 64, 3), dtype=np.uint8)
    for name, picture in {"train/a": 0, "train/b": 1, "train/c": 1, "test/d": 0, "test/e": 2}.items():
        Path("photos", name).parent.mkdir(parents=True, exist_ok=True)
        Image.fromarray(pictures[picture]).save(f"photos/{name}.png")
    page = leakworth("duplicates", "photos", "--format", "html", expect=1)
    assert sorted(re.findall(r'<img src="data:image/jpeg[^"]+" alt="[^"]*(\w)\.png"', page)) == ["a", "d"]
    assert "1 algorithm-matched pair of images lies in different parts" in page
