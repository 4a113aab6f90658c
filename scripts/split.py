"""Plan the folds of every arm for one seed."""

from pathlib import Path

from leakworth.data.table import Samples
from leakworth.plan.arms import plan_arms
from leakworth.plan.screen import Screen
from leakworth.settings.design import Design
from leakworth.stages.script import run_stage


def main(samples: Path, screen: Path, settings: Design, seed: int, output: Path) -> None:
    study = Samples.load(samples)
    plan_arms(study, Screen.load(screen), settings, seed).save(output, study.table.index)


if __name__ == "__main__":
    run_stage(main)
