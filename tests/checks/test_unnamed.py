"""Each case knows its groups. The audit must find them, and `split` must keep them whole and then pass."""

import json
import re
import shlex

import numpy as np
import pandas as pd
import pytest
import yaml
from sklearn import datasets
from sklearn.metrics import adjusted_rand_score

import leakworth as lw
from leakworth.data.arguments import table_of
from leakworth.relations.subjects import recovered_subjects

from .conftest import audit, failures, noise, sentences

GROUPS = np.arange(400) // 8


def people(random, signature=1.0):
    X = noise(random, columns=10) + signature * random.normal(size=(50, 10))[GROUPS]
    return X.assign(y=random.integers(2, size=50)[GROUPS])


def mirrored(random):
    pairs = random.integers(1000, size=(200, 2))
    table = pd.DataFrame(np.vstack([pairs, pairs[:, ::-1]]), columns=["from", "to"])
    return table.assign(y=np.tile(random.integers(2, size=200), 2)), np.tile(np.arange(200), 2)


def files(random, form):
    return pd.DataFrame({"file": [form.format(g, row % 8, random.integers(1 << 30)) for row, g in enumerate(GROUPS)]})


CASES = {
    "a named id": ("possible_group", lambda random: (people(random, 0).assign(patient=GROUPS), GROUPS)),
    "a plain code": ("possible_group", lambda random: (people(random).assign(k=GROUPS * 7 % 50), GROUPS)),
    "a prompt": (
        "possible_group",
        lambda random: (
            people(random)[["y"]].assign(q=sentences(random, 50)[GROUPS], a=sentences(random, 400)),
            GROUPS,
        ),
    ),
    "frames": ("possible_group", lambda random: (files(random, "hall-{}_frame_{:04}.jpg"), GROUPS)),
    "a series": ("possible_group", lambda random: (files(random, "clips/v{}-{}.mp4"), GROUPS)),
    "a middle word": ("possible_group", lambda random: (files(random, "{2}_S{0}_x.wav").join(people(random)), GROUPS)),
    "swapped pairs": ("swapped_pairs", mirrored),
    "hidden subjects": ("hidden_subjects", lambda random: (people(random, 2.5), GROUPS)),
}


@pytest.mark.parametrize("name", CASES)
def test_it_is_found_and_repaired(leakworth, random, name):
    check, make = CASES[name]
    (table, groups), order = make(random), random.permutation(400)
    table.iloc[order].to_csv("t.csv", index=False)
    flags = ["--target", "y"] * ("y" in table)
    found = json.loads(leakworth("audit", "t.csv", *flags, "--format", "json", expect=1))["findings"]
    (finding,) = [each for each in found if each["severity"] != "INFO" and each["check"] != "near_duplicates"]
    assert finding["check"] == check

    leakworth("split", "t.csv", *flags)
    leakworth("audit", "t-split.csv", *flags)
    assert (pd.read_csv("t-split.csv").groupby(groups[order])["split"].nunique() == 1).mean() > 0.95
    if check == "possible_group":  # its own flags settle it
        named = shlex.split(re.search("`(--group .*?)`", finding["advice"])[1])
        assert "CRITICAL group_overlap" in leakworth("audit", "t.csv", *flags, *named, expect=1)
        leakworth("audit", "t.csv", *flags, *named, "--split-on-group")


def test_recovered_subjects_are_the_true_ones_and_have_their_price(random):
    table = people(random, 2.5).sample(frac=1, random_state=0)
    groups = GROUPS[table.index]
    assert adjusted_rand_score(groups, recovered_subjects(table_of(table, y="y")).codes) > 0.9
    recovered, known = (lw.measure_inflation("nearest", table, "y", named) for named in (None, groups))
    assert recovered.leak == "recovered subjects"
    assert recovered.inflation == pytest.approx(known.inflation, abs=0.1)
    assert lw.audit_split(table, "y", groups >= 10, groups < 10).passed


def test_a_few_large_subjects_are_recovered_whole(random):
    groups = random.integers(12, size=720)
    X = noise(random, 720, 8) + 4 * random.normal(size=(12, 8))[groups]
    y = (groups % 2 + (X["x0"] - X["x0"].groupby(groups).transform("mean") > 0) * (groups % 3 == 0)) % 2
    relation = recovered_subjects(table_of(X, y=y))
    assert relation.is_empty or adjusted_rand_score(groups, relation.codes) > 0.9


@pytest.mark.parametrize(
    "make",
    [
        lambda: datasets.make_friedman1(200, 5, random_state=0),
        lambda: datasets.make_gaussian_quantiles(n_samples=1000, n_features=4, random_state=0),
        lambda: datasets.make_blobs(200, 5, centers=10, cluster_std=3, random_state=0),
        lambda: [part[::9] for part in datasets.load_digits(return_X_y=True)],
    ],
)
def test_a_smooth_table_has_no_subjects_although_far_neighbours_know_less(make):
    assert recovered_subjects(table_of((data := make())[0], y=data[1])).is_empty


def test_categories_and_class_names_are_no_groups(random):
    job, y = random.integers(14, size=2000), random.integers(6, size=2000)
    X = noise(random, 2000).add(job / 7, axis=0).assign(job=[f"job {chr(97 + at)}" for at in job])
    X["file"] = [f"{'train' if row % 5 else 'test'}/kind{label}/{row}.jpg" for row, label in enumerate(y)]
    assert audit(X, y).passed


def test_a_league_lists_every_pair_both_ways_and_passes(random):
    home, away = np.nonzero(~np.eye(20, dtype=bool))
    assert audit(pd.DataFrame({"home": home, "away": away}), random.integers(3, size=380)).passed


@pytest.mark.parametrize("spell", ["%Y-%m-%d", "%d/%m/%Y"])
def test_a_shuffled_date_fails_if_the_target_lingers_and_split_follows_it(leakworth, random, spell):
    days = pd.date_range("2023-01-01", periods=400)
    table = noise(random).assign(day=days.strftime(spell), y=random.normal(size=400).cumsum())
    assert audit(table.assign(y=random.normal(size=400)), "y").passed
    assert audit(table, "y", trusted="day").passed
    table.sample(frac=1, random_state=0).to_csv("t.csv", index=False)
    assert "--time day" in leakworth("audit", "t.csv", "--target", "y", expect=1)
    assert "along day" in leakworth("split", "t.csv", "--target", "y")
    leakworth("audit", "t-split.csv", "--target", "y")
    written = pd.read_csv("t-split.csv")
    assert pd.to_datetime(written["day"], format=spell)[written["split"] == "test"].min() == days[320]


def test_a_forecast_may_have_its_subjects_on_both_sides(random):
    table = people(random).assign(
        patient=GROUPS, day=pd.Timestamp("2024") + pd.to_timedelta(np.arange(400) % 8 * 50 + GROUPS, "D")
    )
    is_late = np.arange(400) % 8 >= 6
    assert failures(audit(table, "y")) == {"possible_group": ["patient"]}
    assert not lw.audit_split(table, "y", ~is_late, is_late).passed  # a patient's target never changes
    assert lw.audit_split(table, table.pop("y") ^ (random.random(400) < 0.2), ~is_late, is_late).passed


def test_three_recordings_are_found_but_three_devices_are_kinds(random):
    kind = random.integers(3, size=400)
    table = noise(random).add(kind, axis=0).assign(y=kind + random.normal(size=400))
    assert audit(table.assign(device=np.array(["phone", "desk", "tablet"])[kind]), "y").passed
    table["file"] = [f"cam{at}_frame{row}.png" for row, at in enumerate(kind)]
    assert failures(audit(table, "y")) == {"possible_group": ["file"]}
    assert any(
        "a part of file" in note for note in lw.measure_inflation("linear", table, "y", preprocess="scale").notes
    )


def test_split_says_what_it_cannot_mend(leakworth, random):
    noise(random).assign(y=lambda X: X["x0"] * 2).to_csv("t.csv", index=False)
    assert "still fails, under target_leakage: x0" in leakworth("split", "t.csv", "--target", "y")


def test_init_takes_a_target_and_makes_only_a_subject_a_group(leakworth, random, tmp_path):
    grade = random.integers(16, size=400)
    table = people(random).assign(k=GROUPS * 7 % 50, education=[f"level {at}" for at in grade], years=grade)
    table.rename(columns={"y": "relapsed"}).to_csv("t.csv", index=False)
    leakworth("init", "t.csv", "--target", "relapsed")
    study = yaml.safe_load((tmp_path / "leakworth.yaml").read_text())["studies"]["t"]
    assert (study["target"], study["group"]) == ("relapsed", ["k"])
