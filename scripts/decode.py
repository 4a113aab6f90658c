"""Decode a study's images into one memory-mapped array."""

from pathlib import Path

from leakworth.data.decode import decode_images
from leakworth.data.image_tables import table_images
from leakworth.stages.fetch import redeem_all
from leakworth.stages.script import run_stage
from leakworth.stages.stored.table import load_table


def main(samples: Path, sources: list[Path], size: int, threads: int, output: Path) -> None:
    with table_images(load_table(samples), redeem_all(sources)) as files:
        decode_images(files, size, threads, output)


if __name__ == "__main__":
    run_stage(main)
