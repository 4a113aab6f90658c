"""Plan the folds of both arms for one seed."""

from pathlib import Path

from leakworth.design import Design
from leakworth.samples import Samples
from leakworth.splits import plan_arms
from leakworth.stage import run_stage


def main(samples: Path, settings: Design, seed: int, output: Path) -> None:
    study = Samples.load(samples)
    plan_arms(study.labels, study.units, settings, seed).save(output, study.table.index)


if __name__ == "__main__":
    run_stage(main)
