"""The user's estimator gets the user's data, and scores what `cross_validate` gives it on the same folds."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pytest
import sklearn
from catboost import CatBoostClassifier
from imblearn.combine import SMOTETomek
from imblearn.over_sampling import SMOTE, RandomOverSampler
from imblearn.pipeline import make_pipeline as with_samplers
from imblearn.under_sampling import RandomUnderSampler
from lightgbm import LGBMClassifier, LGBMRegressor
from scipy import sparse
from sklearn.base import BaseEstimator, ClassifierMixin, is_classifier
from sklearn.calibration import CalibratedClassifierCV
from sklearn.compose import make_column_transformer
from sklearn.ensemble import HistGradientBoostingClassifier, RandomForestClassifier
from sklearn.feature_extraction import DictVectorizer
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.feature_selection import SelectKBest
from sklearn.linear_model import LogisticRegression, Ridge, RidgeClassifier
from sklearn.model_selection import GridSearchCV, GroupKFold, KFold, cross_validate
from sklearn.naive_bayes import GaussianNB, MultinomialNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder, StandardScaler
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier
from xgboost import XGBClassifier

import leakworth as lw
from leakworth.fit import train
from leakworth.fit.parts import THREADS, for_one_fit
from leakworth.plan.plan import ALL_OPEN

ROWS, RANDOM = 150, np.random.default_rng(0)
QUICK = {"seeds": 1, "n_splits": 3, "screen": False}
GROUPS = RANDOM.permutation(ROWS) % 30
NUMBERS = RANDOM.normal(size=(ROWS, 4))
SIGNAL = NUMBERS[:, 0] + RANDOM.normal(size=ROWS)
Y, THREE = (SIGNAL > 0.5).astype(int), np.array(["low", "mid", "top"])[np.digitize(SIGNAL, [-0.5, 0.5])]
WEIGHTS = RANDOM.exponential(size=ROWS)
WORDS = ["red", "green", "blue", "grey", "pink"]
NOTES = [" ".join([*RANDOM.choice(WORDS, 6), "late" * bool(each > 0)]) for each in SIGNAL]
MIXED = pd.DataFrame(
    {
        "size": np.where(RANDOM.random(ROWS) < 0.2 + 0.4 * Y, np.nan, NUMBERS[:, 0]),
        "colour": pd.Categorical(np.array(WORDS)[(RANDOM.integers(4, size=ROWS) + Y)]),
        "visit_id": np.arange(ROWS),
    },
    index=RANDOM.permutation(ROWS) + 1000,
)
SPELT = MIXED.astype({"colour": "str"})
FEW = {"n_estimators": 5}


def search(estimator=None, **grid):
    return GridSearchCV(estimator or Ridge(), grid or {"alpha": np.geomspace(1, 100, 4)}, cv=GroupKFold(2))


def tf_idf(**options):
    return make_pipeline(TfidfVectorizer(**options), MultinomialNB())


def flat(X):
    return X[:, :, 0] + X[:, :, 1]


def folds_of(study):
    lines = study.folds().query("arm == 'correct' and seed == 0")
    sides = ("train", "test")
    return [[fold["row"][fold["side"] == side].to_numpy() for side in sides] for _, fold in lines.groupby("fold")]


def only(result):
    (model,) = result.study.models.values()
    return model


CASES = {
    "text Series": (tf_idf(), pd.Series(NOTES, MIXED.index, name="note"), THREE),
    "list of text": (tf_idf(), NOTES, pd.Categorical(Y + 9)),
    "text among columns": (
        make_pipeline(make_column_transformer((TfidfVectorizer(), "note"), (OneHotEncoder(), [1])), SVC()),
        MIXED.assign(note=NOTES),
        Y,
    ),
    "records": (make_pipeline(DictVectorizer(), RidgeClassifier()), SPELT.fillna(0).to_dict("records"), Y),
    "histograms": (HistGradientBoostingClassifier(max_iter=5, categorical_features=["colour"]), SPELT, Y),
    "seeded forest": (RandomForestClassifier(random_state=3, class_weight={9: 1, 10: 3}, **FEW), NUMBERS, Y + 9),
    "LightGBM": (LGBMClassifier(colsample_bytree=0.7, n_jobs=1, **FEW), MIXED, THREE),
    "LightGBM with infinities": (LGBMRegressor(n_jobs=1, **FEW), np.where(NUMBERS > 2, np.inf, NUMBERS), SIGNAL),
    "XGBoost": (XGBClassifier(enable_categorical=True, subsample=0.5, seed=7, **FEW), MIXED, Y),
    "CatBoost": (CatBoostClassifier(cat_features=("colour",), **FEW), SPELT, Y),
    "multiclass CatBoost": (CatBoostClassifier(random_seed=5, **FEW), NUMBERS, THREE),
    "SMOTE": (with_samplers(StandardScaler(), SMOTE(random_state=1), GaussianNB()), NUMBERS, Y == 1),
    "Polars": (
        make_pipeline(make_column_transformer((OneHotEncoder(sparse_output=False), ["colour"])), GaussianNB()),
        pl.from_pandas(SPELT),
        pl.Series(Y),
    ),
    "sparse": (LogisticRegression(), sparse.coo_array(NUMBERS.clip(0)), Y),
    "three axes": (
        make_pipeline(FunctionTransformer(flat), Ridge()),
        (NUMBERS * 9).astype("i1").reshape(-1, 2, 2),
        SIGNAL,
    ),
    "kernel": (SVC(kernel="precomputed"), NUMBERS @ NUMBERS.T, Y),
    "grouped search": (search(), NUMBERS, SIGNAL, {"groups": GROUPS}),
    "search in a pipeline": (
        make_pipeline(StandardScaler(), search()),
        NUMBERS,
        SIGNAL,
        {"gridsearchcv__groups": GROUPS},
    ),
    "weights": (make_pipeline(StandardScaler(), Ridge()), NUMBERS, SIGNAL, {"ridge__sample_weight": WEIGHTS}),
}


@pytest.mark.parametrize("name", CASES)
def test_the_correct_arm_is_what_cross_validate_gives(name, tmp_path, monkeypatch, capfd):
    monkeypatch.chdir(tmp_path)
    model, X, y, params = (*CASES[name], {})[:4]
    scoring = ["accuracy", "roc_auc"][: 1 + (len(set(y)) == 2)] if is_classifier(model) else ["r2"]
    study = lw.Study(X, y, GROUPS, metric=scoring, **QUICK)
    ours = only(study.measure(model, params={key: value for key, value in params.items() if "groups" not in key}))
    assert (ours.fits.encoding, list(tmp_path.iterdir()), tuple(capfd.readouterr())) == ("", [], ("", ""))
    theirs = cross_validate(model, X, y, cv=folds_of(study), scoring=scoring, params=params, error_score="raise")
    for metric in scoring:
        assert ours.fold_scores["correct"][metric][0] == pytest.approx(theirs[f"test_{metric}"])


def test_metadata_routing_carries_groups_and_weights():
    study = lw.Study(NUMBERS, SIGNAL, GROUPS, sample_weight=WEIGHTS, **QUICK)
    with sklearn.config_context(enable_metadata_routing=True):
        ridge = Ridge().set_fit_request(sample_weight=True).set_score_request(sample_weight=False)
        model = make_pipeline(StandardScaler().set_fit_request(sample_weight=False), search(ridge))
        params = {"groups": GROUPS, "sample_weight": WEIGHTS}
        scorer = sklearn.metrics.get_scorer("r2").set_score_request(sample_weight=False)
        theirs = cross_validate(model, NUMBERS, SIGNAL, cv=folds_of(study), params=params, scoring=scorer)
        assert only(study.measure(model)).fold_scores["correct"]["r2"][0] == pytest.approx(theirs["test_score"])


def test_a_splitter_gets_the_groups_where_fit_takes_none():
    result = lw.measure_inflation(CalibratedClassifierCV(GaussianNB(), cv=GroupKFold(2)), NUMBERS, Y, GROUPS, **QUICK)
    assert result.correct_score > 0.7


def test_weights_are_one_thing_by_any_name(leakworth):
    table = pd.DataFrame(NUMBERS).add_prefix("x").assign(y=SIGNAL, who=GROUPS, w=WEIGHTS)
    table.to_csv("t.csv", index=False)
    flags = ["--target", "y", "--group", "who", "--weight", "w", "--seeds", 0, "--folds", 3, "--no-screen"]
    printed = leakworth("measure", "t.csv", *flags, "--model", "sklearn.linear_model.Ridge", "--format", "json")
    by_params = lw.measure_inflation(Ridge(), NUMBERS, SIGNAL, GROUPS, params={"sample_weight": WEIGHTS}, **QUICK)
    by_option = lw.measure_inflation(make_pipeline(Ridge()), NUMBERS, SIGNAL, GROUPS, sample_weight=WEIGHTS, **QUICK)
    assert json.loads(printed)["models"]["Ridge"]["scores"]["correct"]["r2"] == pytest.approx([by_params.correct_score])
    assert by_option.correct_score == by_params.correct_score
    weighted, plain = (
        lw.measure_inflation("linear", table, "y", "who", **QUICK, **{key: "w"}) for key in ("sample_weight", "exclude")
    )
    assert weighted.correct_score != plain.correct_score
    with pytest.raises(lw.InputError, match="no number from 0 up in row 0"):
        lw.Study(NUMBERS, SIGNAL, GROUPS, sample_weight=-WEIGHTS)


class Spy(ClassifierMixin, BaseEstimator):
    seen = []

    def __init__(self, seed=None, random_seed=None):
        self.seed, self.random_seed = seed, random_seed

    def fit(self, X, y):
        self.seen.append((X, self.seed, self.random_seed))
        self.classes_ = np.unique(y)
        return self

    def predict(self, X):
        return np.zeros(X.shape[0] if hasattr(X, "shape") else len(X), int)


@pytest.mark.parametrize("name", ["seed", "random_seed"])
def test_a_fixed_seed_stands_at_seed_0_and_varies_at_the_others(name):
    Spy.seen.clear()
    lw.measure_inflation(Spy(**{name: 7}), NUMBERS, Y, GROUPS, **QUICK | {"seeds": 2})
    seeds = [seed or random_seed for _, seed, random_seed in Spy.seen]
    assert seeds[:6] == [7] * 6
    assert len({7, *seeds[6:]}) == 4
    assert seeds[6:9] == seeds[9:]


@pytest.mark.parametrize(
    "model",
    [
        CatBoostClassifier(cat_features=["colour"], **FEW),
        XGBClassifier(subsample=0.5, seed=1, **FEW),
        LGBMClassifier(subsample=0.7, subsample_freq=1, min_child_samples=2, seed=1, **FEW),
    ],
)
def test_a_booster_follows_the_seed_and_takes_one_thread(model):
    assert [value for name, value in for_one_fit(model, 0, False, None).get_params().items() if name in THREADS] == [1]
    scores = only(lw.measure_inflation(model, SPELT, Y, times="@row", metric="log_loss", **QUICK | {"seeds": 2})).scores
    assert len(set(scores["correct"]["log_loss"])) == 2  # on the same folds


@pytest.mark.parametrize(
    ("X", "suspect", "column"),
    [
        (MIXED, "colour", lambda X: X["colour"]),
        (MIXED, "size", lambda X: X["size"]),
        (pl.from_pandas(MIXED), "colour", lambda X: X["colour"].to_pandas().astype(str)),
        (pd.Series(NOTES, name="note"), "note", lambda X: X),
        (NOTES, 0, pd.Series),
        (SPELT.to_dict("records"), "colour", lambda X: pd.DataFrame(X)["colour"]),
        (np.asfortranarray(NUMBERS.astype("f4").reshape(-1, 2, 2)), 1, lambda X: pd.Series(X[:, 0, 1])),
        (sparse.csr_array(NUMBERS.astype("f4")), 2, lambda X: pd.Series(X.toarray()[:, 2])),
    ],
)
def test_a_hidden_column_says_nothing_and_keeps_its_type(X, suspect, column):
    Spy.seen.clear()
    lw.measure_inflation(Spy(), X, Y, suspect=suspect, **QUICK)
    (hidden, *_), (shown, *_) = Spy.seen[0], Spy.seen[-1]
    assert type(hidden) is type(shown) is type(X)
    assert column(hidden).nunique(dropna=False) == 1 < column(shown).nunique()
    assert column(hidden).dtype == column(shown).dtype


def test_ids_reach_the_model_only_from_a_table_of_features():
    Spy.seen.clear()
    lw.measure_inflation(Spy(), MIXED.assign(y=Y), "y", GROUPS, **QUICK)
    lw.measure_inflation(Spy(), MIXED, Y, GROUPS, exclude="size", **QUICK)
    assert [list(Spy.seen[at][0]) for at in (0, -1)] == [["size", "colour"], ["colour", "visit_id"]]


@pytest.mark.parametrize(
    ("model", "X", "y", "change"),
    [
        (XGBClassifier(**FEW), NUMBERS, THREE, "the classes as numbers"),
        (XGBClassifier(**FEW), NUMBERS, np.where(GROUPS == 0, 1, 2 * Y), "the classes as numbers"),
        (LGBMClassifier(**FEW), SPELT, Y, "pandas categories"),
        (DecisionTreeClassifier(), SPELT, Y, "an array of numbers"),
        (LogisticRegression(), SPELT, Y, "each blank marked"),
        (
            CatBoostClassifier(cat_features=["colour"], **FEW),
            SPELT[["size", "colour"]].replace("red", None),
            Y,
            "empty",
        ),
        (tf_idf(), pd.DataFrame({"note": NOTES}), Y, "the one column"),
    ],
)
def test_what_a_model_cannot_take_is_encoded_and_the_result_says_so(model, X, y, change):
    fits = only(lw.measure_inflation(model, X, y, GROUPS, **QUICK)).fits
    assert "could not take the data as it is" in fits.encoding
    assert change in fits.encoding
    assert "visit_id" not in fits.sees


def test_a_hidden_column_is_shuffled_for_a_model_that_needs_it_to_vary():
    result = lw.measure_inflation(tf_idf(max_df=0.9), pd.Series(NOTES, name="note"), Y, suspect="note", **QUICK)
    assert "random order" in only(result).fits.encoding
    assert result.leaky_score > 0.8 > 0.62 > result.correct_score


@pytest.mark.parametrize(
    ("model", "message"),
    [
        (make_pipeline(OneHotEncoder(), LogisticRegression()), "unknown categories"),
        (make_pipeline(make_column_transformer((OneHotEncoder(), ["color"])), SVC()), "color"),
        (make_pipeline(make_column_transformer((StandardScaler(), [0])), SVC()), "could not convert"),
        (KNeighborsClassifier(1000), "n_neighbors = 1000"),
    ],
)
def test_no_encoding_hides_a_real_error(model, message):
    with pytest.raises(lw.InputError, match=message):
        lw.measure_inflation(model, SPELT[["colour"]].assign(town=[f"t{each}" for each in GROUPS]), Y, GROUPS, **QUICK)


def test_declared_codes_are_not_taken_for_amounts(leakworth):
    code = RANDOM.integers(8, size=ROWS)
    pd.DataFrame({"code": code, "y": code % 2, "who": GROUPS}).to_csv(Path("t.csv"), index=False)
    flags = ["--target", "y", "--group", "who", "--categorical", "code", "--no-screen", "--format", "json"]
    printed = leakworth("measure", "t.csv", *flags, "--model", "sklearn.linear_model.RidgeClassifier", "--seeds", 0)
    assert json.loads(printed)["models"]["RidgeClassifier"]["scores"]["correct"]["accuracy"] == [1]


@pytest.mark.parametrize(
    ("sampler", "inflates"),
    [(SMOTE(), True), (RandomOverSampler(), True), (SMOTETomek(), True), (RandomUnderSampler(), False)],
)
def test_resampling_all_rows_is_priced(sampler, inflates):
    X, y = pd.DataFrame(np.random.default_rng(1).normal(size=(400, 10))), np.arange(400) % 6 == 0
    model = with_samplers(StandardScaler(), sampler, FunctionTransformer(), KNeighborsClassifier(1))
    result = lw.measure_inflation(model, X, y, preprocess="pipeline", **QUICK)
    assert abs(result.correct_score - 0.5) < 0.1
    assert result.inflation > 0.25 if inflates else abs(result.inflation) < 0.1
    separable = lw.measure_inflation(model, X + 9 * y[:, None], y, preprocess="pipeline", **QUICK)
    assert separable.leaky_score == 1  # so no row has another's label


def test_the_arm_with_every_leak_open_fits_only_the_named_steps_on_all_rows():
    data = lw.make_noise_classification(120, 300, 0.3)
    model, options = make_pipeline(SelectKBest(k=10), GaussianNB()), {"suspect": 0} | QUICK
    named, other = (
        only(lw.measure_inflation(model, data.X, data.y, preprocess=step, **options)).score(ALL_OPEN, "roc_auc")
        for step in ("pipeline", "scale")
    )
    assert named > 0.75 > 0.65 > other


def test_a_group_may_also_be_a_feature_and_a_class_may_be_called_na():
    X = pd.DataFrame(NUMBERS).add_prefix("x").assign(who=GROUPS)
    kept, excluded = (
        lw.measure_inflation(GaussianNB(), X, np.array(["EU", "NA"])[Y], X["who"], exclude=names, **QUICK)
        for names in ([], "who")
    )
    assert (kept.leak, only(kept).fits.sees[4:], only(excluded).fits.sees[4:]) == ("who", ["who (in X)"], [])


def test_a_sparse_column_that_gives_the_target_away_is_withheld():
    result = lw.measure_inflation(LogisticRegression(), sparse.csr_array(np.column_stack([NUMBERS, Y])), Y, seeds=1)
    assert result.leaky_score == 1 > 0.9 > result.correct_score


def test_other_processes_give_the_same_result(monkeypatch):
    monkeypatch.setattr(train, "WORTH_THREADS", 0)
    monkeypatch.setattr(train, "WORTH_PROCESSES", 0)
    noise = FunctionTransformer(lambda X: X + np.random.normal(size=X.shape))
    model = make_pipeline(noise, GridSearchCV(Ridge(), {"alpha": [1, 30]}, cv=KFold(2, shuffle=True)))
    one, two = (lw.measure_inflation(model, NUMBERS, SIGNAL, GROUPS, n_jobs=jobs, **QUICK) for jobs in (1, 2))
    assert one.interval == two.interval
