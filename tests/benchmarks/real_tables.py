"""Real tables that have no leak, and the forms in which people hold them."""

import numpy as np
import pandas as pd
from sklearn import datasets

MOST_ROWS = 5000  # of a larger table, each case draws this many
WORDS = ["lowest", "low", "middle", "high", "highest"]


def load(folder):
    """By name, the features and the target. Natural copies are taken out."""
    tables = folder / "tables"
    read = {
        "adult": (pd.read_csv(tables / "adult-train.csv.gz", header=None, skipinitialspace=True), 14),
        "alon": (pd.read_csv(tables / "alon.csv.gz").iloc[:, :201], "label"),
        "bank": (pd.read_csv(tables / "bank.csv", sep=";"), "y"),
        "heart": (pd.read_csv(tables / "heart.csv"), "target"),
        "oil spill": (pd.read_csv(tables / "oil-spill.csv", header=None), 49),
        "penguins": (pd.read_csv(tables / "penguins.csv"), "species"),
        "pima": (pd.read_csv(tables / "pima-indians-diabetes.csv", header=None), 8),
        "breast cancer": (datasets.load_breast_cancer(as_frame=True).frame, "target"),
        "diabetes": (datasets.load_diabetes(as_frame=True, scaled=False).frame, "target"),
        "digits": (datasets.load_digits(as_frame=True).frame, "target"),
        "iris": (datasets.load_iris(as_frame=True).frame, "target"),
        "wine": (datasets.load_wine(as_frame=True).frame, "target"),
    }
    read |= {
        f"{name}, as a regression": (read[name][0], y) for name, y in [("adult", 0), ("heart", "thalach"), ("pima", 1)]
    }
    distinct = {name: (frame.drop_duplicates(frame.columns.drop(y)), y) for name, (frame, y) in read.items()}
    return {name: (frame.drop(columns=y).rename(columns=str).copy(), frame[y]) for name, (frame, y) in distinct.items()}


def _fifths(column):
    if column.dtype.kind in "iuf" and column.nunique() > 5:
        return pd.qcut(column, 5, labels=False, duplicates="drop").fillna(-1).astype(int)
    return pd.Series(pd.factorize(column, sort=True)[0], column.index)


def _small_integers(X, y, random):
    return X.apply(_fifths), y


def _categories(X, y, random):
    return X.apply(_fifths).map(lambda code: WORDS[code] if 0 <= code < 5 else f"other {chr(ord('b') + code % 24)}"), y


def _one_hot(X, y, random):
    return pd.get_dummies(_categories(X, y, random)[0], dtype=int), y


def _text(X, y, random):
    """Each row told in one sentence."""
    told = X.iloc[:, :20].apply(lambda column: f"its {column.name} is " + column.astype(object).map(str))
    return told.agg(", ".join, axis=1).to_frame("text"), y


def _imbalanced(X, y, random):
    """The rarest class, or the top of a quantity, as one row in twenty."""
    is_rare = (y > y.quantile(0.7) if y.nunique() > 20 else y == y.value_counts().idxmin()).to_numpy()
    kept = ~is_rare | (is_rare.cumsum() <= max((~is_rare).sum() / 19, 6))
    return X[kept], pd.Series(is_rare[kept].astype(int))


# The forms "sorted" and "indexed" are finished after the leak is planted, as they would be in use.
FORMS = {
    "as it is": lambda X, y, random: (X, y),
    "categories": _categories,
    "small integers": _small_integers,
    "one-hot": _one_hot,
    "text": _text,
    "sorted": lambda X, y, random: (X, y),
    "indexed": lambda X, y, random: (X, y),
    "imbalanced": _imbalanced,
    "100 rows": lambda X, y, random: (X[:100], y[:100]),
}


def drawn(X, y, form, random):
    rows = random.permutation(len(X))[:MOST_ROWS]
    X, y = FORMS[form](X.iloc[rows].reset_index(drop=True), y.iloc[rows].reset_index(drop=True), random)
    return X.reset_index(drop=True), y.reset_index(drop=True)


def finished(X, y, is_test, form):
    if form == "sorted":
        order = np.argsort(y.to_numpy(), kind="stable")
        X, y, is_test = X.iloc[order].reset_index(drop=True), y.iloc[order].reset_index(drop=True), is_test[order]
    if form in ("sorted", "indexed"):
        X = X.assign(n=np.arange(len(X)) + 1)
    return X, y, is_test
