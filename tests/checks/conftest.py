import numpy as np
import pandas as pd
import pytest

import leakworth as lw


@pytest.fixture
def random():
    return np.random.default_rng(0)


def noise(random, rows=400, columns=3):
    return pd.DataFrame(random.normal(size=(rows, columns))).add_prefix("x")


def sentences(random, count):
    words = ["".join(random.choice(list("abcdefghiklmnoprstu"), 5)) for _ in range(300)]
    return np.array([" ".join(random.choice(words, random.integers(5, 12))) for _ in range(count)])


def audit(X, y, seed=0, **options):
    """With a random fifth of the rows held out."""
    is_test = np.random.default_rng(seed).permutation(len(X)) < len(X) // 5
    return lw.audit_split(X, y, ~is_test, is_test, **options)


def failures(report):
    return {finding.check: finding.columns for finding in report.failures}
