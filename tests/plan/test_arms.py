import numpy as np
import pandas as pd
from hypothesis import given
from hypothesis import strategies as st

import leakworth as lw

ROWS = 240


def ids_of(shape, random):
    """Two sets of labels: one inside the other, the same, or across each other."""
    outer = random.permutation(ROWS) // 6
    inner = {"inside": outer * 2 + random.integers(2, size=ROWS), "same": outer}
    return outer, inner.get(
        shape, np.where(random.random(ROWS) < 0.3, random.integers(40, size=ROWS), 40 + np.arange(ROWS))
    )


@given(st.integers(0, 999), st.sampled_from(["inside", "same", "across"]), st.booleans())
def test_a_leaks_two_arms_differ_in_that_leak_alone(seed, shape, swapped):
    random = np.random.default_rng(seed)
    labels = dict(zip(["group", "kin"], ids_of(shape, random)[:: -1 if swapped else 1], strict=True))
    related = {"function": lambda _: pd.Series(labels["kin"]), "name": "kin"}
    study = lw.Study(
        random.normal(size=(ROWS, 2)), np.arange(ROWS) % 2, labels["group"], related=related, seeds=[seed], screen=False
    )
    (plan,) = study.experiment.plans

    def crossing(arm):
        folds = plan.arms[arm].folds
        return {name for name, ids in labels.items() if any(set(ids[train]) & set(ids[test]) for train, test in folds)}

    assert not crossing("correct")
    assert crossing(plan.evaluated) == {"group", "kin"}
    assert any(leak.is_priced for leak in plan.leaks)
    for leak in (leak for leak in plan.leaks if leak.is_priced):
        assert leak.name in crossing(leak.arm) - crossing(leak.against)
        assert shape == "same" or crossing(leak.arm) - crossing(leak.against) == {leak.name}
        rows = [sum(len(fold.train) for fold in plan.arms[arm].folds) for arm in (leak.arm, leak.against)]
        assert abs(rows[0] - rows[1]) <= 0.03 * max(rows)
