import numpy as np
import pandas as pd
import pytest

from leakworth.data.load import Given
from leakworth.data.prepare import make_table
from leakworth.errors import InputError
from leakworth.settings.data import Data
from leakworth.stages.stored.table import load_table, save_table


@pytest.fixture
def cells():
    rows = np.arange(40)
    columns = {
        "Patient": [f"p{row // 2}" for row in rows],
        "surname": [f"name {row // 2}" for row in rows],
        "counter": np.random.default_rng(0).permutation(rows),
        "ward_id": rows % 3,
        "file": [f"s{row // 4}_{row}" for row in rows],
        "seen": "2024-01-31",
        "week": rows // 7,
        "part": np.where(rows < 30, "train", "test"),
        "ward": "east",
        "age": 30 + rows % 11,
        "site": np.where(rows % 3, "north", "south"),
        "sick": np.where(rows % 4 < 2, "yes", "no"),
    }
    return pd.DataFrame(columns, index=rows + 2).astype("str")


def prepare(cells, image=None, **roles):
    data = Data(**{"target": "sick", "group": "patient", "images": image and {"column": image}} | roles)
    return make_table(Given(cells), data, to_fit=True)


def test_ids_groups_times_and_the_split_are_no_features(cells, tmp_path):
    save_table(prepare(cells, time="week", split="part", exclude="ward"), tmp_path / "samples")
    samples = load_table(tmp_path / "samples")
    assert samples.features == ["age", "site"]
    assert set(samples.withheld) == set(cells) - {"age", "site", "sick"}
    assert samples.frame["age"].sum() == cells["age"].astype(int).sum()


def test_an_image_study_sees_only_the_columns_that_it_lists(cells):
    assert prepare(cells, "file").features == []
    assert prepare(cells, "file", features="age").features == ["age"]


def test_a_group_can_be_cut_out_of_the_image_name(cells):
    samples = prepare(cells, "file", group={"column": "file", "pattern": r"s\d+"})
    assert samples.units.tolist() == [row // 4 for row in range(40)]
    assert samples.frame[samples.image].tolist() == cells["file"].tolist()


def test_spellings_of_one_id_stay_together(cells):
    cells["Patient"] = ["7", "007", "7.0", "A b", "ab", *map(str, range(100, 135))]
    assert prepare(cells).units[:6].tolist() == [0, 0, 0, 1, 1, 2]


def test_rows_can_be_filtered_and_incomplete_ones_dropped(cells):
    cells.loc[3, "Patient"] = "NA"
    with pytest.raises(InputError, match=r"'Patient' has no value in 1 of 40 rows \(row 3\)"):
        prepare(cells)
    samples = prepare(cells, where={"site": "north"}, incomplete_rows="drop")
    assert (len(samples), samples.dropped_rows) == (25, 1)


@pytest.mark.parametrize(
    ("roles", "message"),
    [
        ({"target": "sik"}, "no column 'sik'. Did you mean 'sick'"),
        ({"exclude": "agee"}, "no column 'agee'"),
        ({"features": ["age", "Patient"]}, "but it is the group column"),
        ({"group": "sick"}, "already the target"),
        ({"target": "ward"}, "'east' in every row"),
        ({"target": "file"}, "does not look like classes"),
        ({"where": {"site": "nort"}}, "Did you mean 'north'"),
        ({"exclude": ["age", "site", "week", "part", "ward"]}, "no column is left"),
        ({"group": {"column": "file", "pattern": "x"}}, "does not match 's0_0', in row 2"),
    ],
)
def test_a_wrong_role_is_named(cells, roles, message):
    with pytest.raises(InputError, match=message):
        prepare(cells, **roles)


def test_a_class_in_two_spellings_is_named(cells):
    cells.loc[9, "sick"] = "NO"
    with pytest.raises(InputError, match=r"'NO' \(row 9\)"):
        prepare(cells)
