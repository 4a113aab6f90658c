import json
import shutil
from pathlib import Path

import pandas as pd
import pytest
import yaml

from leakworth.simulate.examples import example_bytes
from leakworth.stages.config import parse_config

from ..relations.scenes import write_set

ROLES = ["--target", "diagnosis", "--group", "patient_id"]


def test_folds_go_out_and_predictions_come_back(leakworth):
    Path("visits.csv").write_bytes(example_bytes("generated_visits.csv"))
    flags = ["measure", "visits.csv", *ROLES, "--seeds", 0, 1]
    leakworth(*flags, "--export-folds", "folds.csv")
    lines = pd.read_csv("folds.csv").query("side == 'test'")
    truth = pd.read_csv("visits.csv")["diagnosis"][lines["row"] - 2].to_numpy()
    lines.assign(predicted=pd.Series(truth, lines.index).where(lines["arm"] == "leaky", "case")).to_csv(
        "mine.csv", index=False
    )
    assert "by +50.00 points for your model" in leakworth(*flags, "--predictions", "mine.csv")
    assert "mine.csv: seed 2 has no predictions" in leakworth(*flags, 2, "--predictions", "mine.csv", expect=2)


def test_lookahead_exit_codes(leakworth):
    Path("demand.csv").write_bytes(example_bytes("generated_demand.csv"))
    Path("chancy.py").write_text("import random\ndef build(d):\n    return d.assign(f=random.random())")
    flags = ["lookahead", "demand.csv", "--time", "DAY", "--function"]
    known = [*flags, "leakworth.examples:demand_features", "--ignore", "tomorrow"]
    assert "smoothed reads 1 row ahead through sales; likely cause: a centred window" in leakworth(*known, expect=1)
    assert "at 359 cuts" in leakworth(*known, "--ignore", "smoothed")
    assert "recent_mean" in leakworth(*known, "--known-after", "sales=1 day", "--format", "json", expect=1)
    assert "not deterministic" in leakworth(*flags, "chancy.py:build", expect=3)
    assert "Could not load" in leakworth(*flags, "chancy.py:other", expect=2)


def test_images_across_train_and_test_folders_are_found_and_repaired(leakworth, tmp_path):
    paths, planted = write_set(tmp_path, "texture", 16, copies=2)
    copies = [copy for _, copy in planted]
    for at, path in enumerate(paths):
        folder = Path("set", "test" if at in copies else "train", "ab"[at > 10])
        folder.mkdir(parents=True, exist_ok=True)
        shutil.move(path, folder)
    assert "2 algorithm-matched pairs of images lie in different parts" in leakworth(
        "duplicates", "set", "-o", "pairs.csv", expect=1
    )
    assert pd.read_csv("pairs.csv")[["image a", "image b"]].iloc[0].tolist()[::-1] == [
        "set/train/a/0.png",
        "set/test/a/1.png",
    ]
    leakworth("duplicates", shutil.make_archive("train", "zip", "set/train"))

    leakworth("split", "set", "--test-size", 0.4)
    parts = pd.read_csv("set-split.csv").set_index("image")["split"].rename(lambda name: int(Path(name).stem))
    assert all(parts[one] == parts[other] for one, other in planted)
    leakworth("init", "set")
    assert parse_config(yaml.safe_load(Path("leakworth.yaml").read_text()), "").studies["set"].split == "split"


def test_init_guesses_the_roles_and_quotes_any_name(leakworth):
    table = pd.DataFrame({"patient id": [row // 3 for row in range(60)], "Outcome": ["a", "b"] * 30, "a: #b": 1.5})
    table.assign(seen=pd.date_range("2024-01-01", periods=60)).to_csv("my data.csv", index=False)
    leakworth("init", "my data.csv")
    study = parse_config(yaml.safe_load(Path("leakworth.yaml").read_text()), "").studies["my_data"]
    assert (study.target, [group.column for group in study.group], study.time) == ("Outcome", ["patient id"], ["seen"])
    assert "never overwritten" in leakworth("init", "my data.csv", expect=2)


def test_heart_is_priced_in_line_with_its_known_truth(leakworth, real_data):
    flags = ["--target", "target", "--model", "forest", "--metric", "roc_auc", "--seeds", 0, "--format", "json"]
    scores = json.loads(leakworth("measure", real_data / "tables/heart.csv", *flags))["models"]["forest"]["scores"]
    assert [scores[arm]["roc_auc"][0] for arm in ("leaky", "correct")] == pytest.approx([1.0, 0.9], abs=0.03)
