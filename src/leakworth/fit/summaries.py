"""A column of free text, or of many codes, as the few dense numbers that any model can learn from."""

from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.sparse.linalg import LinearOperator, cg

from leakworth.data.table import Table

INNER_FOLDS = 5
STEPS = 20  # of conjugate gradients; codes need one, and more than these change no text's score
MOST_WEIGHTS = 2_000_000  # terms times classes, which bounds the memory; the rarest terms give way


def levels(codes: np.ndarray) -> Any:
    """Rows by terms, with a term for each code."""
    return sparse.csr_array((np.ones(len(codes), np.float32), codes, np.arange(len(codes) + 1)))


def n_grams(column: pd.Series, of_words: bool) -> Any:
    """Rows by terms: words and their pairs, or runs of two and three characters. Hashing learns nothing from a row."""
    from sklearn.feature_extraction.text import HashingVectorizer

    unit: dict[str, Any] = {"analyzer": "char", "ngram_range": (2, 3)}
    if of_words:
        unit = {"token_pattern": r"\w+|[^\w\s]", "ngram_range": (1, 2)}
    codes, texts = pd.factorize(column.fillna(""))
    hashing = HashingVectorizer(binary=True, alternate_sign=False, dtype=np.float32, **unit)
    return hashing.transform(texts.map("\x02{}\x03".format))[codes]  # the marks make a start or an end a term


def summary(terms: Any, table: Table, train: np.ndarray) -> np.ndarray:
    """What a ridge regression on the terms predicts for every row, by class.

    Only the training rows' targets are read. Each of those rows is predicted without its own, so that the summary is
    no better in training than on the test rows.
    """
    targets = table.truth[train, None]
    if classes := len(table.classes):
        targets = targets == np.arange(classes == 2, classes)
    counts = np.bincount(terms[train].indices)
    kept = min(np.count_nonzero(counts), MOST_WEIGHTS // targets.shape[1])
    terms = terms[:, np.sort(np.argsort(-counts, kind="stable")[:kept])].astype(float)
    parts = np.random.default_rng(0).permutation(len(train)) % INNER_FOLDS
    predicted, held_out = np.zeros((len(table), targets.shape[1])), np.zeros(targets.shape)
    for part in range(INNER_FOLDS):
        own = terms @ _ridge(terms[train[parts != part]], targets[parts != part])
        predicted += own / INNER_FOLDS
        held_out[parts == part] = own[train[parts == part]]
    predicted[train] = held_out
    return predicted


def _ridge(terms: Any, targets: np.ndarray) -> np.ndarray:
    """The weights under a penalty of 1. All classes are solved at once, where scikit-learn takes them in turn."""
    goal = terms.T @ (targets - targets.mean(0))
    diagonal = 1 + np.bincount(terms.indices, terms.data**2, len(goal))[:, None]

    def operator(apply: Any) -> LinearOperator:
        return LinearOperator((goal.size, goal.size), lambda flat: apply(flat.reshape(goal.shape)).ravel(), dtype=float)

    normal = operator(lambda weights: terms.T @ (terms @ weights) + weights)
    return cg(normal, goal.ravel(), maxiter=STEPS, M=operator(lambda weights: weights / diagonal))[0].reshape(
        goal.shape
    )
