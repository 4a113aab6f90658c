"""Decode a study's images into one memory-mapped array."""

from pathlib import Path
from typing import Any

from leakworth.decode import decode_images
from leakworth.fetch import Receipt
from leakworth.samples import Samples
from leakworth.stage import run_stage


def main(samples: Path, sources: list[Path], settings: dict[str, Any], threads: int, output: Path) -> None:
    study = Samples.load(samples)
    paths = [Receipt.load(receipt).redeem() for receipt in sources]
    decode_images(study.table[study.image].tolist(), paths, settings["size"], output, threads)


if __name__ == "__main__":
    run_stage(main)
