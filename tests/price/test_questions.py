"""What only the user knows gets a score under either answer, and no score is endorsed while it is open."""

import json
import math
import shlex

import numpy as np
import pandas as pd
import pytest
from sklearn.dummy import DummyClassifier
from sklearn.tree import DecisionTreeClassifier

import leakworth as lw
from leakworth.price.results import StudyResult
from leakworth.render import advice
from leakworth.render.methods import methods
from leakworth.render.overview import overview

ROWS = 400
QUICK = {"seeds": 1, "metric": "balanced_accuracy"}


def noise(random, columns=4):
    return pd.DataFrame(random.normal(size=(ROWS, columns))).add_prefix("x").assign(y=np.arange(ROWS) % 2)


def strong_column(random):
    table = noise(random)
    return table.assign(**{"call length": 2 * table["y"] + random.normal(size=ROWS)})


def columns_that_stand_in(random):
    table = strong_column(random)
    return table.assign(cost=table["call length"] + random.normal(size=ROWS) / 10)


def giveaway(random):
    table = noise(random)
    return table.assign(refund=table["y"] * random.integers(1, 99, ROWS))


def subjects(random):
    people, table = random.permutation(np.arange(ROWS) // 8), noise(random)
    table.iloc[:, :4] += 3 * random.normal(size=(50, 4))[people]
    return table.assign(y=people % 2, patient_id=people)


def file_names(random):
    table = subjects(random)
    people = table.pop("patient_id")
    return table.assign(
        file=[f"subject{one}_{take}.wav" for one, take in zip(people, people.groupby(people).cumcount(), strict=True)]
    )


def hidden_subjects(random):
    people, table = np.arange(ROWS) // 10, noise(random, 10)
    table.iloc[:, :10] += 2 * random.normal(size=(40, 10))[people]
    return table.assign(y=people % 2).sample(frac=1, random_state=0)


def consecutive(random):
    table = noise(random, 6).assign(y=np.repeat(random.permutation(40) % 2, 10))
    table.iloc[:, :6] = table.iloc[:, :6].rolling(6, min_periods=1).mean()
    return table


def dated(random):
    days = pd.date_range("2020-01-01", periods=ROWS).strftime("%Y-%m-%d")
    return consecutive(random).assign(day=days).sample(frac=1, random_state=0)


@pytest.mark.parametrize(
    ("make", "name"),
    [
        (strong_column, "call length"),
        (columns_that_stand_in, "cost"),
        (giveaway, "refund"),
        (subjects, "patient_id"),
        (file_names, "a part of file"),
        (dated, "day"),
        (consecutive, "the order of the rows"),
    ],
)
def test_each_answers_setting_gives_the_score_that_was_promised(leakworth, make, name):
    def measure(flags=""):
        command = f"measure t.csv --target y --model nearest --seeds 0 --format json {flags}"
        return StudyResult.model_validate_json(leakworth(*shlex.split(command)))

    def score(study, arm="correct"):
        return study.models["nearest"].score(arm, "balanced_accuracy")

    make(np.random.default_rng(0)).to_csv("t.csv", index=False)
    study = measure()
    (question,) = advice.open_questions(study)
    assert name in question.name
    assert "believe" not in advice.headline(study)
    assert f"{score(study, question.against):.3f}" in advice.headline(study)
    assert score(study, question.arm) > score(study, question.against) + 0.1

    yes, no = measure(question.yes.flags), measure(question.no.flags)
    assert score(yes) == pytest.approx(score(study, question.against))
    if any(name in question.name for name in study.corpus.guessed):  # once trusted, the model sees it too
        assert score(no) > score(yes) + 0.1
    else:
        assert score(no) == pytest.approx(score(study, question.arm if question.is_closed else "correct"))
    assert not advice.open_questions(yes) + advice.open_questions(no)
    assert "The score to believe" in advice.headline(yes)


def test_recovered_subjects_are_a_question_that_can_be_settled():
    table = hidden_subjects(np.random.default_rng(0))
    result = lw.measure_inflation("nearest", table, "y", **QUICK)
    assert result.questions["recovered subjects"].interval[0] > 0
    assert "`trusted: '@subjects'`" in repr(result)
    trusting = lw.measure_inflation("nearest", table, "y", trusted="@subjects", **QUICK)
    assert not trusting.questions
    assert trusting.correct_score == pytest.approx(result.leaky_score, abs=0.05)


def test_python_gives_both_scores_of_a_question():
    table = strong_column(np.random.default_rng(0))
    result = lw.measure_inflation("linear", table, "y", **QUICK)
    question, named = (
        result.questions["call length"],
        lw.measure_inflation("linear", table, "y", suspect="call length", **QUICK),
    )
    assert (question.correct_interval, question.interval) == (named.correct_interval, named.interval)
    assert question.leaky_score == result.correct_score == named.leaky_score
    assert "`suspect: 'call length'`" in repr(result)
    assert lw.measure_inflation("linear", table, "y", leak="call length", **QUICK).inflation == question.inflation


def test_a_question_that_does_not_move_the_score_leaves_it_to_be_believed():
    table = strong_column(np.random.default_rng(0)).assign(ward=np.arange(ROWS) // 5)
    result = lw.measure_inflation(DummyClassifier(), table, "y", "ward", **QUICK)
    assert list(result.questions) == ["call length"]
    assert advice.headline(result.study).startswith("The score to believe")
    assert "no better than a guess" in advice.headline(result.study)


def test_a_question_that_cannot_be_priced_stays_open():
    table = dated(np.random.default_rng(0))
    result = lw.measure_inflation("nearest", table.assign(day=table["day"].mask(table.index < 5)), "y", **QUICK)
    assert math.isnan(result.questions["day"].inflation)
    assert "not measured if the model will predict rows with a later day" in repr(result)


def test_with_nothing_to_price_python_gives_the_score_that_the_command_prints(leakworth):
    noise(np.random.default_rng(0)).to_csv("t.csv", index=False)
    result = lw.measure_inflation("linear", "t.csv", "y", seeds=1)
    printed = leakworth("measure", "t.csv", "--target", "y", "--model", "linear", "--seeds", 0)
    assert result.leak == ""
    assert math.isnan(result.inflation)
    assert result.correct_interval[0] < result.correct_score < result.correct_interval[1]
    assert advice.headline(result.study) in printed
    assert "believe" not in printed


@pytest.mark.parametrize(("metric", "hedge"), [("balanced_accuracy", "at most"), ("log_loss", "at least")])
def test_a_leak_that_no_arm_closes_makes_the_score_a_bound(metric, hedge):
    from imblearn.over_sampling import SMOTE

    data = lw.make_noise_classification(300, 8, 0.1)
    result = lw.measure_inflation(
        "nearest", *SMOTE(random_state=0).fit_resample(data.X, data.y), seeds=1, metric=metric
    )
    assert result.is_bound
    assert result.to_finding().severity == lw.Severity.WARNING
    for text in (advice.headline(result.study), overview([result.study]).rows[0][3], methods(result.study)):
        assert f"{hedge} {result.correct_score:.3f}" in text
        assert "believe" not in text


def test_a_price_on_the_floor_is_not_taken_for_a_pass():
    result = lw.measure_inflation(DummyClassifier(), giveaway(np.random.default_rng(0)), "y", suspect="refund", **QUICK)
    assert result.inflation == 0
    assert "nothing was learned" in result.to_finding().summary
    assert advice.status(result.study) == ("WARNING", "nothing was learned")


def test_a_large_price_with_no_interval_is_not_taken_for_a_pass():
    table = subjects(np.random.default_rng(0))
    result = lw.measure_inflation("nearest", table, "y", "patient_id", design="holdout", **QUICK)
    assert math.isnan(result.interval[0])
    assert advice.status(result.study) == ("WARNING", "a leak may inflate the score")


def test_the_verdict_is_about_the_users_own_split():
    table = subjects(np.random.default_rng(0))
    sound = np.where(table["patient_id"] < 20, "test", "train")
    result = lw.measure_inflation("nearest", table, "y", "patient_id", split=sound, **QUICK)
    assert result.leaks["patient_id"].interval[0] > result.inflation == 0
    assert advice.status(result.study) == ("INFO", "no inflation shown")
    assert overview([result.study]).rows[0][2] == f"{result.untouched_score:.3f}"
    assert result.correct_score == result.untouched_score

    late = lw.measure_inflation(
        "nearest", table.assign(late=9 * table["y"]), "y", "patient_id", split=sound, suspect="late", **QUICK
    )
    _, _, evaluated, correct, largest, _ = overview([late.study]).rows[0]
    assert (evaluated, correct[:5], largest[:4]) == (
        f"{late.untouched_score:.3f}",
        f"{result.untouched_score:.3f}",
        "late",
    )


def test_the_methods_count_the_rows_that_were_predicted():
    result = lw.measure_inflation("nearest", dated(np.random.default_rng(0)), "y", times="day", seeds=[3, 7])
    text = methods(result.study)
    assert all(part in text for part in ("333 of 400 rows", "seeds 3, 7", f"{result.correct_score:.3f} (95% interval"))


# The truths are those of a forest of 100 trees, with every leak closed.
@pytest.mark.parametrize(
    ("file", "target", "metric", "truth"),
    [
        ("titanic3.csv", "survived", "roc_auc", 0.84),
        ("bank.csv", "y", "roc_auc", 0.74),
        ("heart.csv", "target", "roc_auc", 0.90),
        ("parkinsons.data", "status", "balanced_accuracy", 0.62),
        ("vowel-context.data", "column_14", "balanced_accuracy", 0.61),
    ],
)
def test_no_real_table_gets_an_unqualified_score_above_its_truth(real_data, file, target, metric, truth):
    model = {"model": "forest", "params": {"n_estimators": 20}}
    result = lw.measure_inflation(model, real_data / "tables" / file, target, seeds=1, metric=metric, n_jobs=1)
    scores = [each.correct_score for each in (result, *result.questions.values())]
    assert result.correct_score < truth + 0.05 or "believe" not in advice.headline(result.study)
    assert min(abs(score - truth) for score in scores) < 0.1


def test_a_result_with_questions_is_read_back_whole():
    study = lw.measure_inflation("nearest", dated(np.random.default_rng(0)), "y", **QUICK).study
    assert StudyResult.model_validate(json.loads(study.to_json())) == study


@pytest.mark.parametrize(("values", "task"), [(26, "classification"), (11, "regression")])
def test_a_guess_at_the_task_is_said(values, task):
    table = noise(np.random.default_rng(0)).assign(y=np.arange(ROWS) % values)
    guessed, told = (
        lw.measure_inflation("nearest", table, "y", seeds=1, screen=False, task=each) for each in ("auto", task)
    )
    assert any(f"set the task to {task}" in note for note in guessed.notes)
    assert not any("the task" in note for note in told.notes)


def test_a_row_number_that_the_users_model_sees_is_not_believed():
    table = noise(np.random.default_rng(0)).sort_values("y", ignore_index=True).assign(row_id=np.arange(ROWS))
    result = lw.measure_inflation(DecisionTreeClassifier(), table.drop(columns="y"), table["y"], **QUICK)
    assert result.leak == "row_id"
    assert result.leaky_score > 0.95 > 0.6 > result.correct_score


def test_a_note_that_a_model_sees_is_asked_about():
    random = np.random.default_rng(0)
    table = noise(random)
    notes = [f"seen on ward {at} and {['sent home', 'kept in'][y]}" for at, y in enumerate(table["y"])]
    result = lw.measure_inflation("linear", table.assign(note=notes), "y", features=["x0", "note"], **QUICK)
    assert result.questions["note"].inflation > 0.4
    assert "believe" not in repr(result)


def test_a_giveaway_that_no_model_sees_is_still_named():
    table = noise(np.random.default_rng(0))
    result = lw.measure_inflation("linear", table.assign(reason_id=3 * table["y"] + table.index % 3), "y", **QUICK)
    assert "Keep reason_id from your model" in repr(result)
    assert "No leak" not in repr(result)
    assert advice.status(result.study) == ("WARNING", "a leaking column was withheld")


def test_late_columns_do_not_hide_one_another():
    random = np.random.default_rng(0)
    table = noise(random)
    table = table.assign(**{name: table["y"] + 0.4 * random.normal(size=ROWS) for name in "uvw"})
    (question,) = lw.measure_inflation("linear", table, "y", **QUICK).questions.values()
    assert question.leaky_score > 0.95 > 0.6 > question.correct_score


@pytest.mark.parametrize("options", [{"design": "kfold"}, {"screen": False}])
def test_a_score_that_was_not_screened_is_not_believed(options):
    result = lw.measure_inflation(
        "linear", giveaway(np.random.default_rng(0)), "y", np.arange(ROWS) // 2, **QUICK | options
    )
    assert advice.headline(result.study).startswith("No leak was looked for")


def test_a_trusted_group_does_not_come_back_as_recovered_subjects():
    table = hidden_subjects(np.random.default_rng(0)).assign(patient_id=lambda table: table.index // 10)
    assert not lw.measure_inflation("nearest", table, "y", trusted="patient_id", **QUICK).questions


def test_a_split_past_repair_is_charged_only_for_what_it_lets_cross():
    table = subjects(np.random.default_rng(0))
    by_group, by_row = (
        lw.measure_inflation(
            "nearest", table, "y", "patient_id", times="@row", split=np.where(tested, "test", "train"), **QUICK
        )
        for tested in (table["patient_id"] < 15, table.index % 3 == 0)
    )
    assert by_group.leak == by_row.leak == "own split"
    assert by_row.inflation > 0.25 > 0.1 > abs(by_group.inflation)
