import numpy as np
import pytest
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.feature_selection import SelectKBest
from sklearn.linear_model import LogisticRegression, PoissonRegressor
from sklearn.metrics import mean_poisson_deviance
from sklearn.model_selection import cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import leakworth as lw

from ..api.test_measure import folds_of

DATA = lw.make_grouped_classification(30, 6, 1, n_features=6)


def test_lists_of_tokens_reach_the_model_whole():
    tokens = [
        [f"{at}:{value:.0f}" for at, value in enumerate(row[: 3 + number % 3])] for number, row in enumerate(DATA.X)
    ]
    model = make_pipeline(CountVectorizer(analyzer=list), LogisticRegression())
    study = lw.Study(tokens, DATA.y, DATA.groups, metric="accuracy", seeds=1)
    predicted = cross_val_predict(model, tokens, DATA.y, cv=folds_of(study, "correct"))
    assert study.measure(model).correct_score == pytest.approx(np.mean(predicted == DATA.y))


def test_a_deviance_scores_counts_with_zeros():
    y = np.random.default_rng(0).poisson(np.exp(DATA.X[:, 0] / 2))
    study = lw.Study(
        DATA.X, y, DATA.groups, metric="neg_mean_poisson_deviance", task="regression", seeds=1, screen=False
    )
    predicted = cross_val_predict(PoissonRegressor(), DATA.X, y, cv=folds_of(study, "correct"))
    assert study.measure(PoissonRegressor()).correct_score == pytest.approx(-mean_poisson_deviance(y, predicted))


def test_a_pipeline_that_ends_in_another_has_the_price_of_a_flat_one():
    data, last = lw.make_noise_classification(60, 200), [SelectKBest(k=5), LogisticRegression()]
    flat, nested = (
        lw.measure_inflation(
            make_pipeline(StandardScaler(), *steps), data.X, data.y, preprocess="pipeline", seeds=1, screen=False
        )
        for steps in (last, [make_pipeline(*last)])
    )
    assert nested.inflation == flat.inflation > 0.1
