"""Measure the intervals' coverage and width over simulated cohorts of one kind."""

from pathlib import Path

from leakworth.simulate.calibration import calibrate
from leakworth.simulate.cells import CELLS
from leakworth.stages.script import run_stage
from leakworth.stages.stored.files import write_json


def main(cell: int, cohorts: int, output: Path) -> None:
    write_json(output, calibrate(CELLS[cell], cohorts))


if __name__ == "__main__":
    run_stage(main)
