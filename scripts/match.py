"""Find a study's copied and repeated images, and set them against its ids, labels and split."""

from contextlib import ExitStack
from pathlib import Path

from leakworth.checks.images import annotate, match_record
from leakworth.data.image_files import find_images
from leakworth.data.table import Samples
from leakworth.data.write import write_table
from leakworth.relations.images.clusters import cluster_pairs
from leakworth.relations.images.find import match_images
from leakworth.stages.fetch import redeem_all
from leakworth.stages.files import write_frame, write_json
from leakworth.stages.script import run_stage


def main(samples: Path, sources: list[Path], threads: int, pairs: Path, groups: Path, record: Path) -> None:
    study, paths = Samples.load(samples), redeem_all(sources)
    table = study.table[[study.image, *study.groups, study.target, *filter(None, [study.split])]]
    with ExitStack() as closing:
        files = find_images(table[study.image], paths, closing)
        found = match_images(files, threads, scratch=pairs.parent)
        codes = cluster_pairs(found, len(study))
        write_json(record, match_record(study, found, codes, files))
    write_table(annotate(found, table).drop(columns=["a", "b"]), pairs)
    write_frame(groups, table[[study.image]].assign(**{"@group": codes}))


if __name__ == "__main__":
    run_stage(main)
