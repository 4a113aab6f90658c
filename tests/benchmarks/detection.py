"""How often the audit fails a clean real table, and how often it finds each leak that is planted in one.

LEAKWORTH_DATA=... python tests/benchmarks/detection.py resources/recorded/detection.json
"""

import os
import sys
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from real_leaks import LEAKS
from real_tables import FORMS, drawn, finished, load

import leakworth as lw
from leakworth.stages.stored.files import write_json

FIRST_SEED = 1000  # the thresholds were set on lower seeds
CLEAN_DRAWS = 4


def fails(table, form, leak, seed):
    """Whether the audit fails it, by the leak's own checks if there is one; or None if the leak cannot show."""
    random = np.random.default_rng(seed)
    X, y = drawn(*table, form, random)
    case = X, y, random.permutation(len(X)) < len(X) // 5
    if leak and (case := LEAKS[leak][0](*case, random)) is None:
        return None
    X, y, is_test = finished(*case[:3], form) if len(case) == 3 else case[:3]
    report = lw.audit_split(X, y.rename("the target"), ~is_test, is_test, **dict(*case[3:]))
    return any(finding.check in LEAKS[leak][1] for finding in report.failures) if leak else not report.passed


def measure(tables):
    cases = pd.DataFrame(product(tables, FORMS, [*[""] * CLEAN_DRAWS, *LEAKS]), columns=["table", "form", "leak"])
    jobs = (delayed(fails)(tables[name], form, leak, FIRST_SEED + at) for at, name, form, leak in cases.itertuples())
    cases = cases.assign(failed=Parallel(n_jobs=-1)(jobs)).dropna().astype({"failed": bool})
    print(cases[cases["failed"] == (cases["leak"] == "")].sort_values("leak").to_string(), file=sys.stderr)

    def counts(chosen, by):
        tallies = chosen.groupby(by, sort=False)["failed"].agg(tables="size", failed="sum")
        return tallies.to_dict("index") | {"all": tallies.sum().to_dict()}

    clean, planted = cases[cases["leak"] == ""], cases[cases["leak"] != ""]
    leaks = counts(planted, "leak")
    return {"clean": counts(clean, "form"), "forms": counts(planted, "form"), "leaks": {at: leaks[at] for at in LEAKS}}


if __name__ == "__main__":
    write_json(Path(sys.argv[1]), measure(load(Path(os.environ["LEAKWORTH_DATA"]))))
