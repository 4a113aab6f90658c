"""Audit a study's feature function, and write its table with the features as computed and as known at the time."""

from pathlib import Path

from leakworth.data.load import read_given
from leakworth.lookahead.study import study_table
from leakworth.settings.data import Data
from leakworth.stages.fetch import locator
from leakworth.stages.script import run_stage
from leakworth.stages.stored.files import write_json
from leakworth.stages.stored.table import save_table


def main(sources: list[Path], settings: Data, output: Path, audit: Path) -> None:
    table, found = study_table(read_given(settings, locator(sources)), settings)
    save_table(table, output)
    write_json(audit, found)


if __name__ == "__main__":
    run_stage(main)
