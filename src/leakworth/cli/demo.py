"""leakworth demo"""

from argparse import Namespace
from dataclasses import replace

import numpy as np

from leakworth.planted import LEAKS, clean_case
from leakworth.render.audit import headline


def run(options: Namespace) -> int:
    clean = clean_case(np.random.default_rng(1), rich=True)
    print(f"Every table here is generated.\n\nA clean table\n  {headline(clean.audit())}")
    cases = {"rows on both sides": ("split", replace(clean, test=np.append(clean.test, clean.train[:3])))}
    cases |= {name: (leak.check, leak.case(leak.strengths[0], seed=2)) for name, leak in LEAKS.items()}
    for name, (check, case) in cases.items():
        found = [finding for finding in case.audit().failures if finding.check == check]
        print(f"\nPlanted: {name}")
        print(f"  {found[0].severity} {check}: {found[0].summary}" if found else "  The audit missed it.")
    return 0
