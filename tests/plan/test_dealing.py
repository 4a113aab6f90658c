from dataclasses import asdict

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from leakworth.data.arguments import table_of
from leakworth.data.ids import linked
from leakworth.errors import InputError
from leakworth.plan import arms as planning
from leakworth.plan.dealing import deal_groups
from leakworth.plan.screen import screen_table
from leakworth.settings.design import Design
from leakworth.settings.study import StudySettings
from leakworth.stages.stored.plan import load_plan, save_plan


def plan_arms(labels, units, design, seed):
    table = table_of(None, y=labels, groups=units)
    return planning.plan_arms(table, screen_table(table, StudySettings(screen=False)), design, seed)


def folds_by_arm(*arguments):
    return {name: arm.folds for name, arm in plan_arms(*arguments).arms.items()}


@given(st.lists(st.integers(1, 30), min_size=5, max_size=40), st.integers(2, 5), st.booleans(), st.integers(0, 99))
def test_paired_arms_differ_only_in_dividing_groups(sizes, folds, mixed, seed):
    random = np.random.default_rng(seed)
    units = pd.factorize(random.permutation(np.repeat(np.arange(len(sizes) + 1), [2, *sizes])))[0]
    labels = random.integers(3, size=len(units)) if mixed else units % 3
    arms = folds_by_arm(labels, units, Design(folds=folds), seed)
    for arm in arms.values():
        assert sorted(np.concatenate([fold.test for fold in arm])) == list(range(len(units)))
        assert all(sorted([*train, *test]) == list(range(len(units))) for train, test in arm)
    for correct, leaky in zip(arms["correct"], arms["leaky"], strict=True):
        assert len(correct.test)
        assert not set(units[correct.train]) & set(units[correct.test])
        assert sorted(labels[correct.test]) == sorted(labels[leaky.test])
        assert set(units[np.intersect1d(correct.test, leaky.test)]) == set(units[correct.test])


@pytest.mark.parametrize("groups", [100, 20_000])
def test_a_rare_class_inside_mixed_groups_reaches_every_fold(groups):
    units = np.repeat(np.arange(groups), 10)
    labels = np.isin(np.arange(len(units)), np.arange(10) * 70).astype(int)
    dealt = deal_groups(labels, units, 5, np.random.default_rng(0))
    assert np.bincount(dealt, labels).tolist() == [2] * 5
    assert np.ptp(np.bincount(dealt)) <= 0.02 * len(units)


def test_holdout_takes_the_last_fifth_of_a_permutation():
    units = np.repeat(np.arange(10), 3)
    arms = folds_by_arm(units % 2, units, Design(design="holdout"), 4)
    assert set(arms["leaky"][0].test) == set(np.random.default_rng(4).permutation(30)[24:])
    assert set(units[arms["correct"][0].test]) == set(np.random.default_rng(4).permutation(10)[8:])


def test_too_few_groups_are_named():
    with pytest.raises(InputError, match="at least 5 separate groups, and there are 3"):
        plan_arms(np.arange(6) % 2, np.arange(6) // 2, Design(), 0)


def test_levels_that_do_not_nest_are_linked_and_missing_ids_are_not():
    children, schools = np.array([0, 0, 1, 2, -1, -1]), np.array([0, 1, 1, 2, -1, -1])
    assert linked([children, schools], 6).tolist() == [0, 0, 0, 1, 2, 3]


def test_a_plan_survives_its_file(tmp_path):
    plan = plan_arms(np.arange(60) % 2, np.arange(60) // 2, Design(folds=12), 3)
    save_plan(plan, pd.RangeIndex(2, 62), tmp_path / "split")
    loaded = load_plan(tmp_path / "split")
    assert loaded.seed == 3
    np.testing.assert_equal(asdict(loaded), asdict(plan))
