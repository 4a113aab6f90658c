"""Set a study's matched images against its ids, labels and split."""

from pathlib import Path

from leakworth.checks.images import describe_matches
from leakworth.data.image_tables import table_images
from leakworth.stages.fetch import redeem_all
from leakworth.stages.script import run_stage
from leakworth.stages.stored.files import write_json
from leakworth.stages.stored.relations import load_images
from leakworth.stages.stored.table import load_table


def main(samples: Path, sources: list[Path], groups: Path, output: Path) -> None:
    table = load_table(samples)
    with table_images(table, redeem_all(sources)) as files:
        write_json(output, describe_matches(table, load_images(groups), files))


if __name__ == "__main__":
    run_stage(main)
