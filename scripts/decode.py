"""Decode a study's images into one memory-mapped array."""

from contextlib import ExitStack
from pathlib import Path

from leakworth.data.decode import decode_images
from leakworth.data.image_files import find_images
from leakworth.data.table import Samples
from leakworth.stages.fetch import redeem_all
from leakworth.stages.script import run_stage


def main(samples: Path, sources: list[Path], size: int, threads: int, output: Path) -> None:
    study, paths = Samples.load(samples), redeem_all(sources)
    with ExitStack() as closing:
        decode_images(find_images(study.table[study.image], paths, closing), size, output, threads)


if __name__ == "__main__":
    run_stage(main)
