"""Whatever the audit finds, `split` repairs and a study prices. Each case knows which rows are really related."""

import json

import numpy as np
import pandas as pd
import pytest
from numpy.lib.stride_tricks import sliding_window_view
from scipy.signal import lfilter

import leakworth as lw
from leakworth.data.arguments import table_of
from leakworth.relations import space
from leakworth.relations.near import near_copies


def copies(random, noise, most=4):
    source = np.repeat(np.arange(250), random.integers(1, most + 1, 250))
    X = random.normal(size=(250, 12))[source] + noise * random.normal(size=(len(source), 12))
    return X, random.integers(2, size=250)[source], None, source[:, None] == source


def embedded(random):
    vectors, y, _, related = copies(random, 0.05)
    return vectors + random.normal(0, 0.45, vectors.shape), y, vectors, related


def windows(random, recordings, stride):
    starts = np.arange(0, 1200 // recordings * stride, stride)
    signals = lfilter([1], [1, -0.95], random.normal(size=(recordings, starts[-1] + 32)))
    X = np.concatenate([sliding_window_view(signal, 32)[starts] for signal in signals])
    place = (np.arange(recordings)[:, None] * 10**6 + starts).ravel()
    y = random.integers(2, size=len(X) // 15).repeat(15)
    order = random.permutation(len(X))
    return X[order], y[order], None, np.abs(place[order, None] - place[order]) <= 32 - 3


CASES = {
    "exact copies": (lambda random: copies(random, 0), "duplicate_rows", "duplicate rows"),
    "near copies": (lambda random: copies(random, 0.02), "near_duplicates", "duplicate rows"),
    "sets of near copies": (lambda random: copies(random, 0.005, 20), "near_duplicates", "duplicate rows"),
    "embeddings": (embedded, "embeddings", "close embeddings"),
    "windows of one signal": (lambda random: windows(random, 1, 1), "overlapping_windows", "overlapping windows"),
    "windows of many": (lambda random: windows(random, 40, 2), "overlapping_windows", "overlapping windows"),
}


@pytest.mark.parametrize("name", CASES)
def test_what_the_audit_finds_is_repaired_and_priced(leakworth, name):
    make, check, leak = CASES[name]
    X, y, vectors, related = make(np.random.default_rng(0))
    pd.DataFrame(X).add_prefix("x").assign(y=y).to_csv("t.csv", index=False)
    flags = ["--target", "y"]
    if vectors is not None:
        np.save("vectors.npy", vectors)
        flags += ["--embeddings", "vectors.npy"]
    found = json.loads(leakworth("audit", "t.csv", *flags, "--format", "json", expect=1))["findings"]
    assert check in {finding["check"] for finding in found if finding["severity"] != "INFO"}

    leakworth("split", "t.csv", *flags, "--validation-size", 0.15)
    leakworth("audit", "t-split.csv", *flags)
    parts = pd.read_csv("t-split.csv")["split"].to_numpy()
    used = parts != "unused"
    assert not (related & (parts[:, None] != parts))[used][:, used].any()
    assert used.mean() > 0.85

    study = lw.Study(X, y, embeddings=vectors)
    sizes = set()
    for (seed, arm, number), fold in study.folds().groupby(["seed", "arm", "fold"]):
        train, test = (fold["row"][fold["side"] == side].to_numpy() for side in ("train", "test"))
        assert related[test][:, train].any() == (arm != "correct")
        sizes.add((seed, number, len(train), len(test)))
    assert len(sizes) == 3 * 5
    result = study.measure("nearest")
    assert (result.leak, result.study.left_open) == (leak, [])
    assert result.interval[0] > 0
    assert result.correct_score == pytest.approx(0.5, abs=0.12)


def test_with_time_windows_are_closed_at_the_cut_and_have_its_price():
    X = sliding_window_view(np.random.default_rng(0).normal(size=631).cumsum(), 32)
    study = lw.Study(X, np.arange(600) // 15 % 2, times="@row", seeds=1)
    for _, fold in study.folds().query("arm == 'correct'").groupby("fold"):
        assert fold.query("side == 'test'")["row"].min() - fold.query("side == 'train'")["row"].max() == 30
    leaks = study.measure("nearest").leaks
    assert leaks["overlapping windows"].interval == leaks["time"].interval
    assert leaks["time"].interval[0] > 0


def test_copies_inside_a_chain_of_windows_keep_their_own_price():
    random = np.random.default_rng(0)
    X, y = sliding_window_view(random.normal(size=2012), 16)[::4], random.integers(2, size=500)
    rows = np.append(np.arange(500), random.choice(500, 100, replace=False))
    leaks = lw.measure_inflation("nearest", X[rows], y[rows]).leaks
    assert leaks["duplicate rows"].interval[0] > 0.05 > abs(leaks["overlapping windows"].inflation)


def test_windows_that_cannot_be_closed_are_left_open_and_named():
    random = np.random.default_rng(0)
    X = sliding_window_view(random.normal(size=415).cumsum(), 16)
    result = lw.measure_inflation("nearest", X, random.integers(2, size=400), np.arange(400) % 20, seeds=1)
    assert list(result.leaks) == ["group"]
    assert any("repeat a stretch of a training row" in note for note in result.notes)


@pytest.mark.parametrize("options", [{"screen": False}, {"design": "holdout"}, {"design": "kfold"}])
def test_embeddings_that_are_given_are_priced_without_a_screen(options):
    X, y, vectors, _ = embedded(np.random.default_rng(0))
    assert lw.measure_inflation("nearest", X, y, embeddings=vectors, **options).inflation > 0.1


@pytest.mark.parametrize("copied", [0, 3, 300, 4000])
@pytest.mark.parametrize("width", [8, 40])
def test_a_table_too_large_for_a_full_search_still_has_every_row_examined(copied, width, monkeypatch):
    monkeypatch.setattr(space, "MOST_PAIRS", 1000)
    random = np.random.default_rng(0)
    X = random.normal(size=(20_000, width))
    X[20_000 - copied :] = X[:copied] + 0.01 * random.normal(size=(copied, width))
    found, planted = (
        set(map(tuple, near_copies(table_of(X)).pairs)),
        {(row, 20_000 - copied + row) for row in range(copied)},
    )
    assert len(found - planted) <= copied / 1000
    assert len(found) >= 0.99 * copied
