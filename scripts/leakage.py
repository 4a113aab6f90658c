"""Describe a study's corpus, and count the test rows that ordinary holdouts leak."""

from pathlib import Path

from leakworth.price.corpus import measure_leakage
from leakworth.price.results import Heading
from leakworth.stages.script import run_stage
from leakworth.stages.stored.files import write_json
from leakworth.stages.stored.table import load_table


def main(samples: Path, heading: Heading, test_share: float, output: Path) -> None:
    write_json(output, measure_leakage(load_table(samples), test_share, heading))


if __name__ == "__main__":
    run_stage(main)
