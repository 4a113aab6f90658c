"""Each price is that leak's alone: every kind is planted beside every other, which is named but absent."""

from itertools import permutations

import numpy as np
import pandas as pd
import pytest

import leakworth as lw

ROWS = 600
KINDS = {
    "groups": "person",
    "related": "kin",
    "copies": "duplicate rows",
    "time": "time",
    "column": "late",
    "preprocessing": "oversample",
    "lookahead": "look-ahead",
}


def kin(table):
    return table["family"]


def planted(kind, random):
    """A target that the features say nothing about, but for one leak."""
    X, y, rows = random.normal(size=(ROWS, 4)), random.integers(2, size=ROWS), np.arange(ROWS)
    if kind in ("groups", "related", "time"):
        sets = rows // 6 if kind == "time" else random.permutation(rows // 4)
        X, y = 0.3 * X + X[sets], y[sets]
    y = (random.random(ROWS) < 0.25) * 1 if kind == "preprocessing" else y
    table = pd.DataFrame(X).add_prefix("x").assign(y=y, late=random.normal(size=ROWS) + 3 * y * (kind == "column"))
    for name, own in (("person", "groups"), ("family", "related")):
        table[name] = sets if kind == own else random.permutation(rows // 2)
    table = pd.concat([table, table.sample(frac=0.6, random_state=0)]) if kind == "copies" else table
    table = table.sample(frac=1, random_state=0) if kind != "time" else table
    return table.reset_index(drop=True).assign(day=lambda table: table.index, last=lambda table: table["y"].shift())


def settings_for(kinds, present):
    seen = ["x0", "x1", "x2", "x3", *["late"] * ("column" in kinds)]

    def features(table):
        return table[[*seen, "family"]].assign(ahead=table["last"].shift(-1) if present == "lookahead" else 0)

    by_kind = {
        "groups": {"groups": "person"},
        "related": {"related": kin},
        "copies": {"screen": True},
        "time": {"times": "day"},
        "column": {"suspect": "late"},
        "preprocessing": {"preprocess": "oversample" if present == "preprocessing" else "scale"},
        "lookahead": {"times": "day", "feature_fn": features, "features": [*seen, "ahead"]},
    }
    return {"screen": False, "features": seen} | by_kind[kinds[0]] | by_kind[kinds[1]]


@pytest.mark.parametrize(("present", "absent"), list(permutations(KINDS, 2)))
def test_only_the_leak_that_is_there_has_a_price(present, absent):
    table, settings = planted(present, np.random.default_rng(0)), settings_for((present, absent), present)
    leaks = lw.measure_inflation("nearest", table, "y", seeds=1, metric="balanced_accuracy", **settings).leaks
    price = leaks.pop(KINDS[present])
    assert price.interval[0] > 0.05
    assert absent == "copies" or {KINDS[absent], "scale"} & set(leaks)
    assert all(abs(other.inflation) < 0.06 and other.interval[0] <= 0 for other in leaks.values()), leaks


@pytest.mark.parametrize("level", ["school", "child"])
def test_of_nested_ids_only_the_level_with_a_signature_has_a_price(level):
    signatures = {"school_signature": 0, "child_signature": 0, f"{level}_signature": 2}
    data = lw.make_nested_classification(60, **signatures)
    leaks = lw.measure_inflation("nearest", data.X, data.y, data.groups, seeds=1, screen=False).leaks
    assert leaks["school"].correct_score == leaks["child"].correct_score < 0.75
    assert leaks.pop(level).inflation > 0.15 > 0.06 > abs(leaks.popitem()[1].inflation)


def test_copies_that_cross_the_groups_are_not_in_their_price():
    """They would chain all the groups into one."""
    table = planted("copies", np.random.default_rng(1)).assign(person=lambda table: table.index // 8)
    leaks = lw.measure_inflation("nearest", table, "y", "person", features=["x0", "x1", "x2", "x3"], seeds=1).leaks
    assert leaks["duplicate rows"].inflation > 0.15 > 0.05 > abs(leaks["person"].inflation)
