"""Any scorer or function, against scikit-learn's own on the same predictions."""

from functools import partial

import numpy as np
import pytest
from sklearn import metrics
from sklearn.linear_model import LogisticRegression
from sklearn.svm import LinearSVC

import leakworth as lw

DATA = lw.make_grouped_classification(30, 6, 1.5, n_features=8)


def scores(metric, y=DATA.y, model="linear", **options):
    result = lw.measure_inflation(model, DATA.X, y, DATA.groups, metric=metric, seeds=1, screen=False, **options)
    (model,) = result.study.models.values()
    return {name: score for name, (score,) in model.scores["correct"].items()}


@pytest.mark.parametrize("y", [DATA.y, np.array(["a", "b", "c"])[DATA.groups % 3]])
def test_a_function_of_probabilities_gets_them(y):
    def mine(truth, guess):
        return metrics.log_loss(truth, guess, labels=range(len(set(y))))

    given = {"named": "log_loss", "function": metrics.log_loss} | ({"mine": mine} if len(set(y)) == 2 else {})
    named, *others = scores(given, y).values()
    assert others == pytest.approx([named] * len(others))


def test_decisions_are_no_probabilities():
    with pytest.raises(lw.InputError, match="needs probabilities"):
        scores(metrics.log_loss, model=LinearSVC())


@pytest.mark.parametrize("labels", [(0, 1), (1, 2), ("no", "yes"), (False, True)])
@pytest.mark.parametrize("which", [0, 1])
def test_the_positive_class_holds_for_every_kind_of_metric(labels, which):
    recall = metrics.recall_score
    given = {
        "fixed": partial(recall, pos_label=labels[which]),
        "name": "recall",
        "function": recall,
        "scorer": metrics.make_scorer(recall),
        "fixed scorer": metrics.make_scorer(recall, pos_label=labels[which]),
    }
    if isinstance(labels[0], str):
        given["by its own words"] = lambda truth, guess: np.mean(guess[truth == labels[which]] == labels[which])
    options = {"positive": labels[which], "design": "holdout"}
    fixed, *others = scores(given, np.array(labels)[DATA.y], **options).values()
    assert others == pytest.approx([fixed] * len(others))
    assert fixed != scores([partial(recall, pos_label=1 - which)], design="holdout").popitem()[1]


def test_metrics_from_one_function_stay_apart():
    betas = [metrics.make_scorer(metrics.fbeta_score, beta=beta) for beta in (0.5, 2)]
    hits = [lambda truth, guess, kind=kind: np.mean((truth == kind) & (guess == kind)) for kind in (0, 1)]
    found = scores([*betas, *hits, "auc", "roc_auc"], design="holdout")
    assert list(found) == ["fbeta_score(beta=0.5)", "fbeta_score(beta=2)", "score", "score (2)", "roc_auc"]
    assert len(set(found.values())) == 5


def test_a_scorer_gets_the_rows_as_they_came():
    found = scores(lambda model, X, y: np.mean((model.predict(X.copy()) == y)[X[:, 0] < np.inf]))
    assert found["score"] == pytest.approx(scores("accuracy")["accuracy"])


@pytest.mark.parametrize(
    ("scorer", "message"),
    [
        (lambda model, X, y: model.coef_.sum(), "asks the fitted model for 'coef_'"),
        (lambda model, X, y: np.mean(model.predict(X + 1) == y), "predicts other rows"),
        (lambda model, X, y: {"one": 1}, "dict of scorers"),
    ],
)
def test_a_scorer_that_needs_more_than_predictions_is_refused(scorer, message):
    with pytest.raises(lw.InputError, match=message):
        scores(scorer, model=LogisticRegression())
