"""Find the related rows and the suspect columns that every seed's split must close."""

from pathlib import Path

from leakworth.plan.screen import screen_table
from leakworth.settings.study import StudySettings
from leakworth.stages.script import run_stage
from leakworth.stages.stored.relations import load_images
from leakworth.stages.stored.screen import save_screen
from leakworth.stages.stored.table import load_table


def main(samples: Path, matches: list[Path], settings: StudySettings, output: Path) -> None:
    table = load_table(samples)
    save_screen(screen_table(table, settings, *map(load_images, matches)), table, output)


if __name__ == "__main__":
    run_stage(main)
