"""Run the checks on every fold of every arm, and fail if the correct arm has any overlap."""

from pathlib import Path

from leakworth.data.table import Samples
from leakworth.plan.audit import audit_plan
from leakworth.plan.plan import Plan
from leakworth.plan.screen import Screen
from leakworth.plan.screening import dataset_of
from leakworth.stages.files import write_json
from leakworth.stages.script import run_stage


def main(samples: Path, screen: Path, split: Path, output: Path) -> None:
    study = Samples.load(samples)
    write_json(output, audit_plan(study, dataset_of(study), Screen.load(screen), Plan.load(split)))


if __name__ == "__main__":
    run_stage(main)
