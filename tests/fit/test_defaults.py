"""The weights and the metric that a study gets when it names none."""

import numpy as np
import pandas as pd
import pytest

import leakworth as lw


def calls(share, rows=600):
    """Those who leave make more calls, but never so many that leaving becomes the likelier answer."""
    random = np.random.default_rng(0)
    y = (np.arange(rows) < share * rows).astype(int)
    return pd.DataFrame({"age": random.normal(size=rows), "calls": random.normal(1.2 * y)}), y


def measured(share, model="linear", **options):
    return lw.measure_inflation(model, *calls(share), suspect="calls", seeds=1, screen=False, **options)


def test_a_leak_in_a_rare_class_is_priced():
    result = measured(0.05)
    assert result.metric == "roc_auc"
    assert result.inflation > 0.2
    linear = result.study.models["linear"]
    assert linear.inflation["calls"]["balanced_accuracy"].estimate > 0.15
    assert linear.fits.params == {"class_weight": "balanced"}
    assert linear.fits.words.endswith("with balanced class weights")


def test_even_classes_and_published_protocols_keep_their_metric_and_weights():
    groups = np.arange(600) % 60
    published = lw.measure_inflation("linear", *calls(0.05), groups, design="kfold", seeds=1)
    for result in (measured(0.4), published):
        assert [metric.name for metric in result.study.metrics][::3] == ["balanced_accuracy", "roc_auc"]
        assert result.study.models["linear"].fits.params == {}


def test_the_users_weights_stand():
    fits = measured(0.05, {"model": "linear", "params": {"class_weight": None}}).study.models["linear"].fits
    assert fits.params == {"class_weight": None}
    assert "weights" not in fits.words


def test_predictions_without_scores_do_without_auc():
    X, y = calls(0.05)
    study = lw.Study(X, y, suspect="calls", seeds=1, screen=False)
    lines = study.folds().query("side == 'test'")
    result = study.score(lines.assign(predicted=y[lines["row"]]))
    assert [metric.name for metric in result.study.metrics] == ["balanced_accuracy", "accuracy", "f1_macro"]


@pytest.mark.filterwarnings("ignore")
def test_auc_does_not_lead_where_few_folds_hold_both_classes():
    X, y = calls(0.1)
    assert lw.measure_inflation("linear", X, y, np.arange(600) // 30, seeds=1).metric == "balanced_accuracy"
