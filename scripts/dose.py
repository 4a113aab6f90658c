"""Measure inflation against the strength of a planted leak."""

from pathlib import Path

from leakworth.simulate.dose import dose_response
from leakworth.stages.script import run_stage
from leakworth.stages.stored.files import write_json


def main(output: Path) -> None:
    write_json(output, dose_response())


if __name__ == "__main__":
    run_stage(main)
