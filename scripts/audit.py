"""Run the checks on every fold of every arm, and fail if the correct arm has any overlap."""

from pathlib import Path

from leakworth.plan.audit import audit_plan
from leakworth.stages.script import run_stage
from leakworth.stages.stored.files import write_json
from leakworth.stages.stored.plan import load_plan
from leakworth.stages.stored.screen import load_screen
from leakworth.stages.stored.table import load_table


def main(samples: Path, screen: Path, split: Path, output: Path) -> None:
    table = load_table(samples)
    write_json(output, audit_plan(table, load_screen(screen, table), load_plan(split)))


if __name__ == "__main__":
    run_stage(main)
