import json
import os
import shlex
import shutil
import tarfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from leakworth.plan import dealers

from ..workflow.conftest import Project

FLAGS = shlex.split("measure visits.csv --target y --group patient --suspect x0 --seeds 0 1 --folds 3 --format json")
STUDIES = ["visits", "demand", "photos"]


@pytest.fixture
def stored(tmp_path, root):
    with tarfile.open(Path(__file__).with_name("format-1.tar.xz")) as archive:
        archive.extractall(tmp_path, filter="data")
    return Project(tmp_path, root)


def leaves(value, path=()):
    if isinstance(value, dict | list):
        items = value.items() if isinstance(value, dict) else enumerate(value)
        return {where: leaf for key, item in items for where, leaf in leaves(item, (*path, key)).items()}
    return {path: value}


def assert_holds(new, old, but=()):
    """Every value of the old record is in the new one, but for the wording and the intervals, which are made anew."""
    but = {"advice", "interval", "seed_error", *but}
    new, old = leaves(new), {path: value for path, value in leaves(old).items() if not set(path) & but}
    changed = [
        f"{path}: {was} is {new.get(path)}" for path, was in old.items() if new.get(path, "lost") != pytest.approx(was)
    ]
    assert not changed, "\n".join(changed)


def records(project):
    return [json.loads(project.read(f"{study}/scores.json")) for study in STUDIES]


def matched_pairs(project):
    return pd.read_csv(project.folder / "results/photos/pairs.csv", index_col=["image_id a", "image_id b"])


def test_a_results_folder_is_rendered_and_compared_again_without_training(stored):
    def run(*arguments):
        output = stored.run(*arguments, "--rerun-triggers", "mtime", configs=["leakworth.yaml"])
        assert "rule fit:" not in output

    for file in stored.folder.rglob("*"):
        os.utime(file, (1e9, 1e9))
    old, tables, leakage = records(stored), stored.read("tables.md"), stored.read("leakage.md")
    run("--forcerun", "tables", "leakage_page", "report_page")
    prices = [line for line in tables.splitlines() if line.startswith("| ") and " to +" in line]
    assert len(prices) > 20
    assert set(prices) <= set(stored.read("tables.md").splitlines())
    assert stored.read("leakage.md") == leakage
    assert all(part in stored.read("report.html") for part in ("data:image/jpeg", "<h3>Look-ahead</h3>", "Sweeps"))

    run("results/tables.md", "--forcerun", "compare")
    assert_holds(records(stored), old, but=["cautions"])


def test_a_config_gives_the_numbers_that_it_gave(stored):
    old, old_pairs = records(stored), matched_pairs(stored)
    shutil.rmtree(stored.folder / "results")
    stored.run("results/tables.md", configs=["leakworth.yaml"])
    wording = ("cautions", "report", "withheld", "versions", "machines", "seconds", "jpeg")
    # The search finds more photographs of one subject than it did, which moves the figures that rest on them.
    matched = ("matches", "matched images", "matched, whole", "matched, leaky")
    del old[STUDIES.index("photos")]["models"]["nearest"]["fits"]["fits"]  # arms that coincide are fitted once
    del old[STUDIES.index("demand")]["models"]  # its features have blanks, which the built-in models now mark
    # The arm that prices the patients now keeps their copies together.
    visits = STUDIES.index("visits")
    assert_holds(
        records(stored)[visits],
        old.pop(visits),
        but=(*wording, "leaky", "patient", "duplicate rows", "leaks", "sweeps", "fits"),
    )
    assert_holds([new for new in records(stored) if new["study"] != "visits"], old, but=wording + matched)
    pairs = matched_pairs(stored)
    assert old_pairs.index.isin(pairs.index).all()
    assert pairs["subject_id a"].tolist() == pairs["subject_id b"].tolist()


@pytest.mark.parametrize("sides", [["train", "test"], ["test"]])
@pytest.mark.parametrize("deals_otherwise", [False, True])
def test_exported_folds_are_scored_as_they_are(stored, leakworth, monkeypatch, sides, deals_otherwise):
    if deals_otherwise:
        deal = dealers.deal_groups
        monkeypatch.setattr(dealers, "deal_groups", lambda *given: deal(*given[:3], np.random.default_rng(99)))
    pd.read_csv("predictions.csv").query("side in @sides").to_csv("mine.csv", index=False)
    old, new = (
        json.loads(Path("predictions.json").read_text()),
        json.loads(leakworth(*FLAGS, "--predictions", "mine.csv")),
    )
    for key in ("models", "floors", "arms", "seeds", *["overlap"] * ("train" in sides or not deals_otherwise)):
        assert_holds(new[key], old[key])


def test_a_leak_that_is_found_only_now_is_named_and_refuses_nothing(stored, leakworth):
    lines = pd.read_csv("predictions.csv")
    lines[lines["arm"] != "duplicate rows"].to_csv("older.csv", index=False)
    result = json.loads(leakworth(*FLAGS, "--predictions", "older.csv"))
    assert "no arm for duplicate rows" in result["left_open"][-1]
    assert "patient" in result["models"]["your model"]["inflation"]
    lines[lines["arm"] != "with x0"].to_csv("short.csv", index=False)
    assert "no predictions for the arm 'with x0'" in leakworth(*FLAGS, "--predictions", "short.csv", expect=2)


def test_an_arm_for_a_leak_that_is_no_longer_found_is_priced(stored, leakworth):
    old = json.loads(Path("predictions.json").read_text())["models"]["your model"]["scores"]
    new = json.loads(leakworth(*FLAGS, "--predictions", "predictions.csv", "--no-screen"))["models"]["your model"]
    assert_holds(new["scores"], old)
    assert "duplicate rows" in new["inflation"]
