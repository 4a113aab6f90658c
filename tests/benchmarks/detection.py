"""How often the audit fails a clean table, and how often it finds each planted leak.

python tests/benchmarks/detection.py resources/recorded/detection.json
"""

import sys
from pathlib import Path

import numpy as np

from leakworth.simulate.planted import LEAKS, STEPS, clean_case, preprocessed
from leakworth.stages.stored.files import write_json

FIRST_SEED = 100_000  # the thresholds were set on lower seeds
CLEAN, PLANTED = 600, 60


def clean_cases(seeds):
    for seed in seeds:
        yield "as generated", clean_case(np.random.default_rng(seed))
    for step in STEPS:
        for seed in seeds[: len(seeds) // 10]:
            case = clean_case(np.random.default_rng(seed), rich=True)
            yield f"{step} fitted on the training rows", preprocessed(case, step, 6, case.train)


def measure(first_seed, clean, planted):
    alarms = {}
    for kind, case in clean_cases(range(first_seed, first_seed + clean)):
        alarms.setdefault(kind, []).append(not case.audit().passed)
    found = {}
    for name, leak in LEAKS.items():
        rates = []
        for strength in leak.strengths:
            cases = (leak.case(strength, seed) for seed in range(first_seed, 2 * first_seed + 10**6))
            shown = (case for case in cases if leak.shows(case, strength))
            reports = [next(shown).audit() for _ in range(planted)]
            rates.append(float(np.mean([leak.check in {item.check for item in report.failures} for report in reports])))
        found[name] = {"check": leak.check, "unit": leak.unit, "strengths": leak.strengths, "rates": rates}
        print(name, rates, file=sys.stderr)
    clean_tables = {kind: {"tables": len(failed), "failed": sum(failed)} for kind, failed in alarms.items()}
    return {"clean": clean_tables, "planted": found, "tables_per_cell": planted}


if __name__ == "__main__":
    write_json(Path(sys.argv[1]), measure(FIRST_SEED, CLEAN, PLANTED))
