"""Public tables with known truths, given only their target."""

import json

import pandas as pd
import pytest

import leakworth as lw

from .conftest import audit, failures

# The file, its target, and the columns that must be named by a failure, by check.
KNOWN = [
    ("parkinsons.data", "status", {"possible_group": {"name"}}),
    ("parkinsons_updrs.data", "total_UPDRS", {"possible_group": {"subject#"}}),
    ("egsingle.csv", "math", {"possible_group": {"childid", "schoolid"}}),
    ("heart.csv", "target", {"duplicate_rows": set()}),
    ("bike_hour.csv", "cnt", {"target_leakage": {"casual", "registered"}}),
    ("eeg-eye-state.csv", "class", {"near_duplicates": {"@row"}}),
    ("titanic3.csv", "survived", {"target_leakage": {"boat", "body"}, "possible_group": {"ticket"}}),
    ("Data_Cortex_Nuclear.xls", "class", {"target_leakage": {"Genotype", "Treatment", "Behavior"}}),
    ("vowel-context.data", "column_14", {"hidden_subjects": set()}),
    ("wine+quality.zip/winequality-red.csv", "quality", {"duplicate_rows": set()}),
    ("Metro_Interstate_Traffic_Volume.csv.gz", "traffic_volume", {"possible_time": {"date_time"}}),
    ("adult-train.csv.gz", "column_15", {}),
    ("alon.csv.gz", "label", {}),
    ("bank.csv", "y", {}),
    ("oil-spill.csv", "column_50", {}),
    ("penguins.csv", "species", {}),
    ("pima-indians-diabetes.csv", "column_9", {}),
]


def failed(printed):
    named = {}
    for finding in json.loads(printed)["findings"]:
        if finding["severity"] != "INFO":
            named.setdefault(finding["check"], set()).update(finding["columns"])
    return named


@pytest.mark.parametrize(("file", "target", "known"), KNOWN, ids=[each[0] for each in KNOWN])
def test_the_verdict_and_the_repair(leakworth, real_data, tmp_path, file, target, known):
    table, flags = real_data / "tables" / file, ["--target", target]
    named = failed(leakworth("audit", table, *flags, "--format", "json", expect=int(bool(known))))
    assert all(columns <= named[check] for check, columns in known.items())
    assert "preprocessing_leakage" not in named
    if known:
        leakworth("split", table, *flags, "-o", "out.csv")
        left = leakworth("audit", "out.csv", *flags, "--format", "json", expect=int("target_leakage" in known))
        assert set(failed(left)) <= {"target_leakage"}


@pytest.mark.filterwarnings("ignore:.*first row")
@pytest.mark.parametrize(
    ("file", "target", "ids"),
    [
        ("Data_Cortex_Nuclear.xls", "class", ["MouseID", "Genotype", "Treatment", "Behavior"]),
        ("vowel-context.data", "column_14", ["column_1", "column_2"]),
        ("parkinsons.data", "status", ["name"]),
        ("parkinsons_updrs.data", "total_UPDRS", ["subject#", "motor_UPDRS"]),
    ],
)
def test_subjects_are_found_without_their_ids(real_data, file, target, ids):
    table: pd.DataFrame = lw.read_table(real_data / "tables" / file).drop(columns=ids).sample(frac=1, random_state=0)
    assert "hidden_subjects" in failures(audit(table, target))
