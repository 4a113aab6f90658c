import math

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse
from sklearn import metrics
from sklearn.compose import make_column_transformer
from sklearn.feature_selection import SelectKBest
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GroupKFold, StratifiedKFold, cross_val_predict, cross_val_score
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder
from sklearn.svm import LinearSVC

import leakworth as lw

DATA = lw.make_grouped_classification(30, 6, 1.5, n_features=8)
QUICK = {"seeds": [0], "screen": False}


def measure(model="linear", X=DATA.X, y=DATA.y, groups=DATA.groups, **options):
    return lw.measure_inflation(model, X, y, groups, **QUICK | options)


def folds_of(study, arm):
    lines = study.folds().query("arm == @arm")
    return [
        tuple(fold["row"][fold["side"] == side].to_numpy() for side in ("train", "test"))
        for _, fold in lines.groupby("fold")
    ]


POOLED = {
    "balanced_accuracy": metrics.balanced_accuracy_score,
    "accuracy": metrics.accuracy_score,
    "f1_macro": lambda *pair: metrics.f1_score(*pair, average="macro"),
    "f1": metrics.f1_score,
    "matthews_corrcoef": metrics.matthews_corrcoef,
}


@pytest.mark.parametrize("metric", POOLED)
def test_scores_agree_with_scikit_learn_on_the_same_folds(metric):
    result, study = measure(LogisticRegression(), metric=metric), lw.Study(DATA.X, DATA.y, DATA.groups, **QUICK)
    for arm, score in (("correct", result.correct_score), ("leaky", result.leaky_score)):
        predicted = cross_val_predict(LogisticRegression(), DATA.X, DATA.y, cv=folds_of(study, arm))
        assert score == pytest.approx(POOLED[metric](DATA.y, predicted))
    assert result.inflation == pytest.approx(result.leaky_score - result.correct_score)


@pytest.mark.parametrize("metric", ["roc_auc", "average_precision", "neg_log_loss", "neg_brier_score"])
def test_metrics_on_scores_are_computed_within_folds(metric):
    folds = folds_of(lw.Study(DATA.X, DATA.y, DATA.groups, **QUICK), "correct")
    expected = cross_val_score(LogisticRegression(), DATA.X, DATA.y, cv=folds, scoring=metric).mean()
    assert measure(LogisticRegression(), metric=metric).correct_score == pytest.approx(expected)


def test_a_metric_gives_one_interval_whether_built_in_or_called():
    pairs = [("accuracy", metrics.accuracy_score), ("accuracy", metrics.make_scorer(metrics.accuracy_score))]
    for name, function in pairs:
        assert measure(metric=name).interval == pytest.approx(measure(metric=function).interval, abs=0.001)
    quick, exact = (np.ptp(measure(metric=metric).interval) for metric in ("roc_auc", metrics.roc_auc_score))
    assert 0.75 < quick / exact < 1.1


@pytest.mark.parametrize("metric", ["log_loss", "neg_log_loss", metrics.zero_one_loss, metrics.brier_score_loss])
def test_positive_means_looked_better_for_losses_too(metric):
    assert measure(metric=metric).inflation > 0


def test_recall_and_precision_at_a_false_positive_rate():
    study = lw.Study(DATA.X, DATA.y, DATA.groups, metric=["recall@fpr=0.1", "precision@fpr=0.1"], **QUICK)
    lines = study.folds().query("side == 'test'")
    chance = 1 / (1 + np.exp(-DATA.X[lines["row"], 0]))
    result = study.score(lines.assign(predicted=chance.round(), **{"p(0)": 1 - chance, "p(1)": chance}))
    recalls = []
    for _, test in folds_of(study, "correct"):
        rates, recall, _ = metrics.roc_curve(DATA.y[test], DATA.X[test, 0], drop_intermediate=False)
        recalls.append(recall[rates <= 0.1].max())
    assert result.correct_score == pytest.approx(np.mean(recalls))


def test_regression_agrees_with_scikit_learn():
    from sklearn.linear_model import Ridge

    y = DATA.X[:, 0] + np.random.default_rng(0).normal(size=30)[DATA.groups] + 1e6
    folds = folds_of(lw.Study(DATA.X, y, DATA.groups, **QUICK), "correct")
    predicted = cross_val_predict(Ridge(), DATA.X, y, cv=folds)
    assert measure(Ridge(), y=y).correct_score == pytest.approx(metrics.r2_score(y, predicted))
    result = measure(Ridge(), y=y, metric="rmse")
    assert result.correct_score == pytest.approx(metrics.root_mean_squared_error(y, predicted))
    assert result.inflation == pytest.approx(result.correct_score - result.leaky_score)


def test_the_kfold_design_is_the_published_protocol():
    result = measure(LogisticRegression(), design="kfold", seeds=[0, 1])
    options = {"estimator": LogisticRegression(), "X": DATA.X, "y": DATA.y, "scoring": "balanced_accuracy"}
    grouped = np.tile(cross_val_score(groups=DATA.groups, cv=GroupKFold(5), **options), 2)
    shuffled = np.ravel(
        [cross_val_score(cv=StratifiedKFold(5, shuffle=True, random_state=seed), **options) for seed in (0, 1)]
    )
    assert (result.correct_score, result.leaky_score) == pytest.approx((grouped.mean(), shuffled.mean()))
    assert result.stability_ratio == pytest.approx(grouped.std() / shuffled.std())
    assert result.record["models"]["LogisticRegression"]["fits"]["fits"] == 15


def test_predictions_made_elsewhere_give_the_same_result():
    study = lw.Study(DATA.X, DATA.y, DATA.groups, seeds=2)
    parts = []
    for _, fold in study.folds().groupby(["seed", "arm", "fold"]):
        train, test = (fold[fold["side"] == side] for side in ("train", "test"))
        fitted = LogisticRegression().fit(DATA.X[train["row"]], DATA.y[train["row"]])
        parts.append(test.assign(predicted=fitted.predict(DATA.X[test["row"]])))
    predictions = pd.concat(parts).sample(frac=1, random_state=0)
    assert study.score(predictions).interval == study.measure(LogisticRegression()).interval
    with pytest.raises(lw.InputError, match="no prediction for row"):
        study.score(predictions[1:])
    with pytest.raises(lw.InputError, match="no test row of its fold"):
        study.score(predictions.assign(fold=0))


@pytest.mark.parametrize(
    "options", [{"groups": DATA.groups}, {"times": "@row"}, {"groups": DATA.groups, "design": "holdout"}]
)
@pytest.mark.parametrize("sides", [["train", "test"], ["test"]])
def test_damaged_folds_are_refused(options, sides):
    study = lw.Study(DATA.X, DATA.y, **options, seeds=2)
    lines = study.folds().query("side in @sides").assign(predicted=0)
    first = lines.query("side == 'test'").iloc[-1:]
    assert study.score(lines).inflation == 0
    damaged = [
        lines.drop(first.index),
        lines[lines["row"] != first["row"].item()],
        lines[(lines["side"] == "train") | (lines["row"] > lines.query("side == 'test'")["row"].min())],
        pd.concat([lines, first]),
        lines.assign(row=lines["row"] + 1),
        lines[lines["arm"] == "correct"],
        lines[lines["seed"] == 0],
        lines.assign(fold=lines["fold"].mask(lines.index == first.index[0])),
    ]
    for each in damaged:
        with pytest.raises(lw.InputError):
            study.score(each)


def test_a_file_whose_correct_arm_divides_a_group_is_refused():
    study = lw.Study(DATA.X, DATA.y, DATA.groups, **QUICK)
    lines = study.folds().assign(predicted=0)
    with pytest.raises(lw.InputError, match="Group overlap"):
        study.score(lines.assign(arm=lines["arm"].map({"correct": "leaky", "leaky": "correct"})))


def test_the_dose_response_starts_at_nothing_and_rises():
    doses = lw.dose_response()["doses"]
    assert doses[0]["interval"][0] < 0 < doses[0]["interval"][1]
    assert (np.diff([dose["estimate"] for dose in doses]) > 0).all()
    assert doses[-1]["stability_ratio"] > 2


def test_nested_groups_are_a_ladder():
    data = lw.make_nested_classification(school_signature=1.5, child_signature=1.5, n_schools=60)
    leaks = measure("nearest", data.X, data.y, data.groups).leaks
    assert list(leaks) == ["child", "school"]
    assert leaks["child"].inflation > leaks["school"].inflation > 0.02


def test_copies_are_found_and_the_gain_falls_on_them():
    data = lw.make_duplicated_classification()
    result = measure("nearest", data.X, data.y, None, screen=True)
    assert result.leak == "duplicate rows"
    assert result.leaked_gain > 0.15 > 0.08 > abs(result.other_gain)


def test_a_group_that_never_repeats_does_not_take_the_price_of_copies():
    data = lw.make_duplicated_classification()
    leaks = measure("nearest", data.X, data.y, np.arange(len(data)), screen=True).leaks
    assert leaks["group"].inflation == 0 < leaks["duplicate rows"].interval[0]


def test_a_column_is_priced_whether_named_or_found():
    data = lw.make_leaky_column(strength=8)
    named, found = (
        measure("linear", data.X, data.y, None, suspect=10),
        measure("linear", data.X, data.y, None, screen=True),
    )
    assert named.interval == found.interval
    assert named.leaky_score > 0.99 > 0.75 > named.correct_score


@pytest.mark.parametrize(
    ("step", "model", "inflates"),
    [
        ("select", "linear", True),
        ("pipeline", make_pipeline(SelectKBest(k=10), LogisticRegression()), True),
        ("oversample", "nearest", True),
        ("target_encode", "forest", True),
        ("scale", "linear", False),
        ("impute", "linear", False),
    ],
)
def test_preprocessing_on_noise(step, model, inflates):
    data = lw.make_noise_classification(120, 300, 0.3)
    X = pd.DataFrame(data.X).mask(lambda frame: (frame > 2) & (step == "impute"))
    if step == "target_encode":
        X = pd.DataFrame({"town": np.random.default_rng(0).integers(60, size=120).astype(str)}).radd("t")
    result = measure(model, X, data.y, None, preprocess=step)
    assert (result.interval[0] > 0) == inflates
    assert result.correct_score < 0.65


@settings(max_examples=15)
@given(st.integers(0, 999), st.booleans(), st.integers(0, 5))
def test_time_arms_score_the_same_rows_and_train_on_as_many(seed, panel, embargo):
    random = np.random.default_rng(seed)
    times = random.integers(100, size=300)
    groups = random.integers(6 + seed % 30, size=300) if panel else None
    study = lw.Study(
        random.normal(size=(300, 2)), random.normal(size=300), groups, times=times, embargo=embargo, seeds=[seed]
    )
    correct, shuffled = folds_of(study, "correct"), folds_of(study, "shuffled")
    assert all(times[train].max() + max(embargo, 1) <= times[test].min() for train, test in correct)
    assert sorted(np.concatenate([test for _, test in correct])) == sorted(
        np.concatenate([test for _, test in shuffled])
    )
    assert [len(train) for train, _ in correct] == [len(train) for train, _ in shuffled]
    assert not panel or not any(set(groups[train]) & set(groups[test]) for train, test in correct + shuffled)


def test_shuffled_time_inflates_a_lingering_series():
    data = lw.make_drifting_regression()
    assert measure("nearest", data.X, data.y, None, times="@row").interval[0] > 0


def test_an_own_split_swaps_relatives_for_as_many_strangers():
    data = lw.make_grouped_classification(200, 2, 2)
    test = np.arange(0, 400, 7)
    train = np.setdiff1d(np.arange(400), test)
    study = lw.Study(data.X, data.y, data.groups, split=(train, test), **QUICK)
    ((repaired, _),), ((leaky, _),) = folds_of(study, "own split, repaired"), folds_of(study, "own split, leaky")
    assert not set(data.groups[repaired]) & set(data.groups[test])
    assert set(data.groups[leaky]) >= set(data.groups[test])
    assert sorted(data.y[repaired]) == sorted(data.y[leaky])
    model = KNeighborsClassifier(1)
    result = study.measure(model)
    expected = metrics.balanced_accuracy_score(
        data.y[test], model.fit(data.X[train], data.y[train]).predict(data.X[test])
    )
    assert (result.leak, result.untouched_score) == ("own split", pytest.approx(expected))
    assert result.interval[0] > 0


@pytest.mark.parametrize(
    ("options", "note"),
    [
        ({"groups": np.arange(180)}, "no two rows share"),
        ({"groups": np.minimum(DATA.groups, 12)}, "One group holds 60%"),
        ({"y": np.where(DATA.groups == 0, 2, DATA.y)}, "One group holds all of class 2"),
        ({"y": np.isin(np.arange(180), [0, 50]), "metric": "roc_auc"}, "Only 2 groups hold class"),
        ({"split": np.where(np.arange(180) % 6, "train", "test")}, "paired design stands in"),
        ({"y": DATA.groups == 0}, "has one class to train on"),
        ({"split": DATA.groups % 3}, "no test row has a relative"),
        ({"groups": np.where(DATA.groups < 10, DATA.groups % 2, DATA.groups)}, "so uneven that they count as about 13"),
        ({"groups": None, "times": "@row", "y": np.sin(np.arange(180) / 20)}, "drifts so slowly"),
        ({}, "With one seed"),
        ({"design": "holdout"}, "too few seeds"),
        ({"groups": DATA.groups % 5, "y": DATA.groups % 5 < 2, "metric": "roc_auc"}, "not defined"),
    ],
)
def test_a_hard_case_gets_an_answer_with_its_reason(options, note):
    result = measure(**options)
    assert any(note in line for each in result.leaks.values() for line in each.notes), result
    assert note in result.to_markdown()
    assert math.isnan(result.inflation) == (note == "not defined")


class Broken(LogisticRegression):
    def fit(self, X, y):
        raise RuntimeError("no luck")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"groups": DATA.groups % 3}, "at least 5 separate groups, and there are 3"),
        ({"groups": np.zeros(180)}, "there are 1"),
        ({"groups": np.where(DATA.groups, DATA.groups, np.nan)}, "no value in 6 of 180 rows"),
        ({"model": Broken()}, "fold 0 of the arm 'correct', seed 0: RuntimeError: no luck"),
        ({"metric": "acuracy"}, "Did you mean 'accuracy'"),
        ({"metric": "r2"}, "does not suit"),
        ({"model": LinearSVC(), "metric": "log_loss"}, "needs probabilities"),
        ({"seeds": [1, 1]}, "different whole numbers"),
        ({"leak": "time"}, "no leak 'time'"),
    ],
)
def test_a_hard_case_is_refused_by_name(options, message):
    with pytest.raises(lw.InputError, match=message):
        measure(**options)


def test_every_kind_of_table_gives_the_same_result():
    frame = pd.DataFrame(DATA.X, index=np.arange(180)[::-1]).add_prefix("x")
    whole = frame.assign(label=np.array(["no", "yes"])[DATA.y], who=DATA.groups, record_id=np.arange(180))
    expected = measure(LogisticRegression()).interval
    for X, y, groups in [
        (frame, pd.Series(DATA.y), DATA.groups.tolist()),
        (whole, "label", "who"),
        (pl.from_pandas(whole), "label", "who"),
        (sparse.csr_array(DATA.X), DATA.y, DATA.groups),
    ]:
        assert measure(LogisticRegression(), X, y, groups, screen=True).interval == pytest.approx(expected)


def test_categories_and_gaps_reach_any_estimator():
    random = np.random.default_rng(0)
    kind = pd.Categorical(np.where(random.random(180) < 0.8, DATA.y, 1 - DATA.y)).rename_categories(["u", "v"])
    X = pd.DataFrame({"kind": kind, "size": np.where(random.random(180) < 0.2, np.nan, 1.0)})
    own = make_pipeline(make_column_transformer((OneHotEncoder(), ["kind"])), LogisticRegression())
    assert measure(own, X).correct_score == measure(LinearSVC(), X).correct_score > 0.7


def test_a_column_named_like_another_leak_keeps_its_own_price():
    frame = pd.DataFrame(DATA.X).rename(columns={0: "scale"})
    assert set(measure(X=frame, groups=None, suspect="scale", preprocess="scale").leaks) == {
        "scale (column)",
        "scale (preprocessing)",
    }


def test_results_do_not_depend_on_the_number_of_jobs():
    assert measure("forest", n_jobs=1).interval == measure("forest", n_jobs=2).interval
