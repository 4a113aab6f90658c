"""Count the group overlap in every fold of every arm, and fail if the correct arm has any."""

from pathlib import Path

from leakworth.overlap import audit_plan
from leakworth.samples import Samples
from leakworth.splits import Plan
from leakworth.stage import run_stage
from leakworth.store import write_json


def main(samples: Path, split: Path, output: Path) -> None:
    write_json(output, audit_plan(Samples.load(samples), Plan.load(split)))


if __name__ == "__main__":
    run_stage(main)
