"""Find a study's copied and repeated images."""

from pathlib import Path

from leakworth.data.image_tables import table_images
from leakworth.data.write import write_table
from leakworth.relations.images.find import annotate, match_images, matched_images
from leakworth.stages.fetch import redeem_all
from leakworth.stages.script import run_stage
from leakworth.stages.stored.relations import save_images
from leakworth.stages.stored.table import load_table


def main(samples: Path, sources: list[Path], threads: int, pairs: Path, groups: Path) -> None:
    table = load_table(samples)
    with table_images(table, redeem_all(sources)) as files:
        found = match_images(files, threads, scratch=pairs.parent)
    shown = table.frame[[table.image, *table.groups, table.target, *filter(None, [table.split])]]
    write_table(annotate(found, shown), pairs)
    save_images(matched_images(found, len(table)), table.frame[table.image], groups)


if __name__ == "__main__":
    run_stage(main)
