import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from leakworth import read_table
from leakworth.simulate.examples import example_bytes

ROLES = ["--target", "diagnosis", "--group", "patient_id"]


@pytest.fixture
def visits(leakworth):
    Path("visits.csv").write_bytes(example_bytes("generated_visits.csv"))
    return pd.read_csv("visits.csv")


def failures(text):
    return [finding for finding in json.loads(text)["findings"] if finding["severity"] != "INFO"]


def test_a_table_that_it_splits_itself(leakworth, visits):
    assert "split visits.csv itself" in leakworth("audit", "visits.csv", *ROLES, expect=1)
    assert "**PASSED" in leakworth("audit", "visits.csv", *ROLES, "--split-on-group", "--format", "markdown")
    assert "Did you mean 'diagnosis'" in leakworth("audit", "visits.csv", "--target", "diagnosys", expect=2)
    assert "gone.csv: No such file" in leakworth("audit", "gone.csv", expect=2)


def test_every_pair_of_parts_is_audited(leakworth, visits):
    visits.assign(part=np.repeat(["Train", "val", "TEST"], [402, 99, 99])).to_csv("parts.csv", index=False)
    (finding,) = failures(leakworth("audit", "parts.csv", *ROLES, "--format", "json", expect=1))
    assert finding["summary"].startswith("validation vs test")
    assert finding["rows"] == [503, 504, 505]


def test_two_files_with_their_own_layouts(leakworth, visits):
    visits[:480].to_csv("train.csv")
    test = pd.concat([visits[480:], visits[:1].assign(patient_id="new")]).drop(columns="diagnosis")
    test.iloc[:, ::-1].rename(columns=str.upper).to_csv("test.tsv", sep="\t", index=False)
    (finding,) = failures(leakworth("audit", "train.csv", "test.tsv", *ROLES, "--format", "json", expect=1))
    assert finding["example"] == "test row 122 equals training row 2"


def test_a_warning_passes_when_only_critical_findings_fail(leakworth, visits):
    visits.assign(patient_id=visits["patient_id"].mask(visits.index == 0)).to_csv("gap.csv", index=False)
    leakworth("audit", "gap.csv", *ROLES, "--split-on-group", expect=1)
    assert "1 warning" in leakworth("audit", "gap.csv", *ROLES, "--split-on-group", "--fail-on", "critical")


def test_a_repaired_split_keeps_groups_and_copies_whole_and_text_as_text(leakworth, visits):
    copies = visits[::20].assign(patient_id=[f"=1+{row}" for row in range(30)])
    copies.iloc[::2, 1:21] += 0.001
    table = pd.concat([visits, copies], ignore_index=True)
    table.to_csv("all.csv", index=False)
    leakworth("split", "all.csv", *ROLES, "--validation-size", "0.1")
    assert "\n=1+0," in Path("all-split.csv").read_text()
    written = read_table("all-split.csv").reset_index(drop=True)
    pd.testing.assert_frame_equal(written[table.columns], table)
    assert written["split"][600:].tolist() == written["split"][:600:20].tolist()
    shares = pd.crosstab(written["split"], written["diagnosis"], normalize="columns")
    np.testing.assert_allclose(shares, [[0.2] * 2, [0.7] * 2, [0.1] * 2], atol=0.02)
    leakworth("audit", "all-split.csv", *ROLES)
    assert "never overwritten" in leakworth("split", "all.csv", "-o", "all.csv", expect=2)


def test_a_split_in_time_leaves_the_embargo_out(leakworth, visits):
    visits.assign(day=pd.date_range("2024-01-01", periods=150).repeat(4)).to_csv("days.csv", index=False)
    timed = [*ROLES, "--time", "day", "--embargo", "3 days"]
    assert "unused: 8 rows" in leakworth("split", "days.csv", *timed, "-o", "out.parquet")
    leakworth("audit", "out.parquet", *timed)


def test_the_demo_shows_every_check_firing(leakworth):
    from leakworth.checks.audit import CHECKS

    text = leakworth("demo")
    assert "missed" not in text
    assert all(f" {check}: " in text for check in CHECKS)


def test_help_and_import_load_nothing_heavy():
    code = "import sys, leakworth.cli; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert not {"numpy", "pandas", "sklearn", "torch"} & set(loaded)


@pytest.mark.parametrize(
    ("arguments", "failed", "mentioned"),
    [
        ("parkinsons.data --target status --group name --group-pattern S\\d+", {"group_overlap"}, "S"),
        ("parkinsons_updrs.data --target total_UPDRS --group subject#", {"group_overlap"}, "motor_UPDRS"),
        ("egsingle.csv --target math --group schoolid --group childid", {"group_overlap"}, "childid"),
        ("bank.csv --target y", set(), "Strong on their own: duration"),
        ("eeg-eye-state.csv --target class --time @row", {"temporal_order", "near_duplicates"}, "consecutive"),
        ("eeg-eye-state.csv --target class --time @row --split-on-time", set(), ""),
    ],
)
def test_real_tables_get_their_known_verdicts(leakworth, real_data, arguments, failed, mentioned):
    name, *flags = arguments.split()
    text = leakworth("audit", real_data / "tables" / name, *flags, "--format", "json", expect=int(bool(failed)))
    assert {finding["check"] for finding in failures(text)} == failed
    assert mentioned in text


def test_the_dermamnist_split_leaks_693_test_images(leakworth, real_data):
    metadata, split = (
        pd.read_csv(real_data / f"ham10000/{name}.csv") for name in ("HAM10000_metadata", "dermamnist_split")
    )
    metadata.merge(split).to_csv("derma.csv", index=False)
    text = leakworth("audit", "derma.csv", "--target", "dx", "--group", "lesion_id", expect=1)
    assert "train vs test: 693 of 2,005 test rows" in text
