"""Find a study's copied and repeated images, and set them against its ids, labels and split."""

from contextlib import ExitStack
from pathlib import Path

from leakworth.fetch import redeem_all
from leakworth.image_files import find_images
from leakworth.matching.clusters import cluster_pairs
from leakworth.matching.evidence import annotate, match_record
from leakworth.matching.find import match_images
from leakworth.samples import Samples
from leakworth.stage import run_stage
from leakworth.store import write_frame, write_json
from leakworth.tables.write import write_table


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
