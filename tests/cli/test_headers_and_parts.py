"""What the commands guess about a file's first row and its split column, and how they say so."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from leakworth.data.parts import find_split_column, name_parts
from leakworth.data.sides import read_sides
from leakworth.errors import InputError
from leakworth.settings.data import Data

IDS = [f"CASE-{number:04}.nii.gz" for number in range(40)]
NAMES = [first + last for first in ("an", "bo", "cy", "di", "ed") for last in ("ka", "lo", "mu", "ri", "sy", "te")]


@pytest.fixture
def numbers():
    random = np.random.default_rng(0)
    return pd.DataFrame(random.normal(size=(100, 4)).round(3), columns=list("abcd")).assign(y=[0, 1] * 50)


def sides(tmp_path, train, test, **settings):
    paths = [tmp_path / "train", tmp_path / "test"]
    for path, content in zip(paths, (train, test), strict=True):
        path.write_text(content if isinstance(content, str) else "\n".join(content))
    given, count, lone = read_sides(paths, Data.of(**settings))
    return given.cells[:count], given.cells[count:], lone


@pytest.mark.parametrize(
    ("train", "test", "shared"),
    [
        (IDS[:30], [IDS[0], *IDS[30:]], {IDS[0]}),
        (NAMES[:20], [NAMES[0], *NAMES[20:]], {NAMES[0]}),
        (["pilot", *IDS[:30]], [*IDS[30:], "pilot"], {"pilot"}),
        (["case", *IDS[:30]], ["case", *IDS[30:]], set()),
        (["train_id", *IDS[:30]], ["test_id", *IDS[29:]], {IDS[29]}),
        (["name", *NAMES[:20]], NAMES[19:], {NAMES[19]}),
    ],
)
def test_no_leak_between_two_lists_hides_in_a_first_row(tmp_path, train, test, shared):
    train, test, lone = sides(tmp_path, train, test)
    assert (train.shape[1], lone) == (1, [])
    assert set(train.iloc[:, 0]) & set(test.iloc[:, 0]) == shared


def test_a_file_with_no_header_is_matched_by_position(tmp_path, numbers):
    table = numbers[["y", *"abcd"]]
    bare = table.to_csv(index=False, header=False)
    train, test, _ = sides(tmp_path, table.to_csv(index=False), bare)
    assert train.to_dict("list") == test.to_dict("list")
    unanswered = table[list("abcd")].to_csv(index=False, header=False)
    train, test, lone = sides(tmp_path, bare, unanswered, target="column_1")
    assert train.drop(columns=lone).equals(test.drop(columns=lone))
    with pytest.raises(InputError, match="5 columns and the other 4"):
        sides(tmp_path, bare, unanswered)


def test_copies_are_found_across_formats(leakworth, numbers):
    numbers[:80].to_parquet("train.parquet")
    numbers[70:].to_csv("test.csv", index=False, sep=";", decimal=",")
    assert "10 of 30" in leakworth("audit", "train.parquet", "test.csv", "--target", "y", expect=1)


def test_every_result_says_that_there_was_no_header(leakworth, numbers):
    numbers.to_csv("a.csv", index=False, header=False)
    refusal = leakworth("audit", "a.csv", "--target", numbers["y"][0], expect=2)
    assert "'column_5'" in refusal
    assert "--header" in refusal
    flags = ["a.csv", "--target", "column_5"]
    assert "looks like data" in leakworth("audit", *flags)
    assert "looks like data" not in leakworth("audit", *flags, "--no-header")
    assert json.loads(leakworth("audit", "a.csv", "--header", "--format", "json"))["metadata"]["rows"] == 99
    assert "looks like data" in leakworth("measure", *flags, "--suspect", "column_1", "--model", "linear", "--seeds", 0)


@pytest.mark.parametrize(
    ("name", "train", "test"),
    [
        ("part", "train_set", "test_set"),
        ("part", "Training Data", "Hold-out"),
        ("split", "training", "evaluation"),
        ("is_test", False, True),
        ("isTrain", "1", "0"),
        ("in_test_set", "no", "yes"),
    ],
)
def test_a_split_column_is_found(name, train, test):
    cells = pd.DataFrame({name: [train] * 30 + [test] * 10, "x": "a"})
    assert find_split_column(cells) == name
    assert name_parts(cells[name]).tolist() == ["train"] * 30 + ["test"] * 10
    assert find_split_column(cells.mask(cells.index.to_series() == 0, axis=0)) == name
    assert find_split_column(cells, [name]) is None


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("department", ["Development", "Training", "Sales"]),
        ("department", ["Development", "Training"]),
        ("team", ["Testing", "Training", "Sales"]),
        ("test", [0, 1]),
        ("is_test", [0, 1, 2]),
    ],
)
def test_other_columns_are_no_split(name, values):
    assert find_split_column(pd.DataFrame({name: values * 10})) is None


def test_a_gap_in_the_split_column_is_named(leakworth, numbers):
    numbers.assign(part=[None] + ["train"] * 79 + ["test"] * 20).to_csv(Path("a.csv"), index=False)
    assert "'part' gives no part for row 2" in leakworth("audit", "a.csv", "--target", "y", expect=2)
    assert "split a.csv itself" in leakworth("audit", "a.csv", "--target", "y", "--exclude", "part")
