"""Measure inflation against the strength of a planted leak."""

from pathlib import Path

from leakworth.dose import dose_response
from leakworth.stage import run_stage
from leakworth.store import write_json


def main(output: Path) -> None:
    write_json(output, dose_response())


if __name__ == "__main__":
    run_stage(main)
