"""A forest's score with the rows shuffled, by recovered subjects and by the true ones, with the ids hidden.

LEAKWORTH_DATA=... python tests/benchmarks/subjects.py resources/recorded/subjects.json
"""

import os
import sys
import warnings
from pathlib import Path

import leakworth as lw
from leakworth.stages.stored.files import write_json

# The file, its target, the column and pattern of its ids, and what else would give them or the target away.
TABLES = {
    "mice": ("Data_Cortex_Nuclear.xls", "class", "MouseID", r"^(.*)_", ["Genotype", "Treatment", "Behavior"]),
    "vowel": ("vowel-context.data", "column_14", "column_2", "(.*)", ["column_1", "column_3"]),
    "parkinsons": ("parkinsons.data", "status", "name", r"^(.*)_", []),
    "parkinsons_updrs": ("parkinsons_updrs.data", "total_UPDRS", "subject#", "(.*)", ["motor_UPDRS"]),
}


def scores(folder, file, target, ids, pattern, others):
    with warnings.catch_warnings(action="ignore"):  # of the missing header
        table = lw.read_table(folder / file).sample(frac=1, random_state=0)
    groups, table = table.pop(ids).astype(str).str.extract(pattern)[0], table.drop(columns=others)
    recovered = lw.measure_inflation("forest", table, target, seeds=[0], leak="recovered subjects")
    known = lw.measure_inflation("forest", table, target, groups, seeds=[0], screen=False)
    return {"shuffled": known.leaky_score, "recovered": recovered.correct_score, "known": known.correct_score}


if __name__ == "__main__":
    tables = Path(os.environ["LEAKWORTH_DATA"], "tables")
    write_json(Path(sys.argv[1]), {name: scores(tables, *each) for name, each in TABLES.items()})
