"""Plan the folds of every arm for one seed."""

from pathlib import Path

from leakworth.plan.arms import plan_arms
from leakworth.settings.design import Design
from leakworth.stages.script import run_stage
from leakworth.stages.stored.plan import save_plan
from leakworth.stages.stored.screen import load_screen
from leakworth.stages.stored.table import load_table


def main(samples: Path, screen: Path, settings: Design, seed: int, output: Path) -> None:
    table = load_table(samples)
    save_plan(plan_arms(table, load_screen(screen, table), settings, seed), table.frame.index, output)


if __name__ == "__main__":
    run_stage(main)
