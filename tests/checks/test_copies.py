import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.feature_extraction.text import TfidfVectorizer

import leakworth as lw
from leakworth.data.arguments import table_of
from leakworth.data.dummies import folded

from .conftest import audit, failures, noise, sentences

TRAIN, TEST, COPIES = range(240), range(240, 300), list(range(280, 300))
TAKE = np.append(np.arange(280), np.arange(20))


def answers(random, rows, columns, levels):
    return pd.DataFrame(random.integers(levels, size=(rows, columns))).add_prefix("q")


TABLES = {
    "text": lambda random: pd.DataFrame({"text": sentences(random, 280)}),
    "text without spaces": lambda random: pd.DataFrame({"text": [t.replace(" ", "") for t in sentences(random, 280)]}),
    "categories": lambda random: answers(random, 280, 12, 7).map("abcdefg".__getitem__),
    "small integers": lambda random: answers(random, 280, 12, 5),
    "dummies": lambda random: pd.get_dummies(answers(random, 280, 12, 5).astype(str), dtype=int),
}
DISGUISES = {
    "nothing": lambda X, random: X,
    "an index that restarts": lambda X, random: X.assign(n=[*TRAIN, *range(60)]),
    "an id with blanks": lambda X, random: X.assign(key=pd.Series(random.permutation(300)).mask(X.index < 2)),
    "an export date": lambda X, random: X.assign(saved=["2024-03-01"] * 240 + ["2024-06-01"] * 60),
    "another true": lambda X, random: X.assign(on=["True", "False"] * 120 + ["TRUE", "no"] * 30),
}


@pytest.mark.parametrize("disguise", DISGUISES)
@pytest.mark.parametrize("kind", TABLES)
def test_a_copy_is_a_copy(random, kind, disguise):
    X = DISGUISES[disguise](TABLES[kind](random).iloc[TAKE].reset_index(drop=True), random)
    report = lw.audit_split(X, random.integers(2, size=280)[TAKE], TRAIN, TEST)
    assert [(finding.check, finding.rows) for finding in report.failures] == [("duplicate_rows", COPIES)]


@pytest.mark.parametrize("changed", [1, 2])
def test_copies_with_answers_changed_are_near_copies(random, changed):
    X = answers(random, 280, 40, 5).to_numpy()[TAKE]
    for row in COPIES:
        X[row, random.choice(40, changed, replace=False)] += 1
    assert [finding.rows for finding in lw.check_near_duplicates(X, TRAIN, TEST)] == [COPIES]


@pytest.mark.parametrize("drop_first", [False, True])
def test_chance_matches_among_dummies_pass(random, drop_first):
    X = pd.get_dummies(answers(random, 1000, 6, 5).astype(str), drop_first=drop_first)
    assert X.duplicated().sum() > 20
    assert audit(X, random.integers(2, size=1000)).passed


@given(st.lists(st.lists(st.booleans(), min_size=5, max_size=5), min_size=2, max_size=12))
def test_folding_dummies_keeps_rows_apart(rows):
    patterns = folded(table_of(np.array(rows, float))).patterns
    assert patterns.tolist() == pd.factorize(pd.Series(map(tuple, rows)))[0].tolist()


@pytest.mark.parametrize("spell", [int, "abcde".__getitem__])
def test_people_who_give_one_answer_throughout_are_no_copies(random, spell):
    X = answers(random, 600, 20, 5)
    X.iloc[:40] = random.integers(5, size=(40, 1)) * np.ones(20, int)
    assert audit(X.map(spell), random.integers(2, size=600)).passed


@pytest.mark.parametrize(("copies", "severity"), [(4, "INFO"), (5, "CRITICAL")])
def test_copies_in_under_one_test_row_in_400_are_listed_and_pass(random, copies, severity):
    X = random.normal(size=(6000, 4))
    X[-copies:] = X[:copies]
    (finding,) = lw.check_duplicate_rows(X, range(4000), range(4000, 6000))
    assert (finding.severity.name, len(finding.rows)) == (severity, copies)


def test_names_in_two_lists(leakworth, tmp_path):
    (tmp_path / "a.txt").write_text("".join(f"{7 * number + 1000}\n" for number in range(100)))
    (tmp_path / "b.txt").write_text("".join(f"{7 * number + 1000}\n" for number in range(93, 120)))
    assert "7 of 27 test rows" in leakworth("audit", "a.txt", "b.txt", expect=1)


def test_copies_in_the_largest_class_are_not_called_oversampling(random):
    X, y = noise(random, 400, 5), np.repeat([0, 1], [300, 100])
    for rows, is_oversampled in [(np.arange(100), False), (np.arange(300, 400), True)]:
        take = np.append(np.arange(400), rows)
        assert ("preprocessing_leakage" in failures(audit(X.iloc[take], y[take]))) == is_oversampled


def test_smote_is_found_where_whole_numbers_were_cut_back(random):
    X = np.column_stack([random.normal(size=(500, 2)), random.integers(40, size=(500, 5))])
    one, other = X[:100], X[[np.linalg.norm(X[:100] - row, axis=1).argsort()[1] for row in X[:100]]]
    new = one + random.random((100, 1)) * (other - one)
    new[:, 2:] = new[:, 2:].astype(int)
    report = audit(np.vstack([X, new]), np.repeat([1, 0, 1], [100, 400, 100]))
    assert any("SMOTE" in finding.summary for finding in report.failures)


def test_tf_idf_is_not_smote(random):
    words = np.array([f"word{number}" for number in range(400)])
    chances = 1 / np.arange(1, 401)
    texts = [" ".join(random.choice(words, 12, p=chances / chances.sum())) for _ in range(1500)]
    assert audit(TfidfVectorizer().fit_transform(texts).toarray(), random.integers(2, size=1500)).passed


def test_copies_in_coarse_columns_show_by_lying_across_the_split(random):
    X = answers(random, 280, 4, 7).iloc[np.append(np.arange(250), np.arange(50))]
    assert lw.audit_split(X[:250], None, range(200), range(200, 250)).passed
    assert "duplicate_rows" in failures(lw.audit_split(X, None, TRAIN, TEST))
