"""Describe a study's corpus, and count the test rows that ordinary holdouts leak."""

from pathlib import Path
from typing import Any

from leakworth.data.table import Samples
from leakworth.price.corpus import measure_leakage
from leakworth.stages.files import write_json
from leakworth.stages.script import run_stage


def main(samples: Path, settings: dict[str, Any], output: Path) -> None:
    write_json(output, settings | measure_leakage(Samples.load(samples), settings["test_share"]))


if __name__ == "__main__":
    run_stage(main)
