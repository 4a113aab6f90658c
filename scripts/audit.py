"""Run the checks on every fold of every arm, and fail if the correct arm has any overlap."""

from pathlib import Path

from leakworth.plan import Plan
from leakworth.plan_audit import audit_plan
from leakworth.samples import Samples
from leakworth.screen import Screen
from leakworth.screening import dataset_of
from leakworth.stage import run_stage
from leakworth.store import write_json


def main(samples: Path, screen: Path, split: Path, output: Path) -> None:
    study = Samples.load(samples)
    write_json(output, audit_plan(study, dataset_of(study), Screen.load(screen), Plan.load(split)))


if __name__ == "__main__":
    run_stage(main)
