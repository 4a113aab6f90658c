"""Read a study's table, and write it with its roles."""

from pathlib import Path

from leakworth.data.load import read_given
from leakworth.data.prepare import make_table
from leakworth.settings.data import Data
from leakworth.stages.fetch import locator
from leakworth.stages.script import run_stage
from leakworth.stages.stored.table import save_table


def main(sources: list[Path], settings: Data, output: Path) -> None:
    table = make_table(read_given(settings, locator(sources)), settings, to_fit=True)
    save_table(table, output)
    print(f"{len(table):,} rows, {len(table.classes):,} classes, {len(table.features):,} feature columns")


if __name__ == "__main__":
    run_stage(main)
