"""Fit one model on some folds of both arms, and write its predictions."""

from pathlib import Path

import numpy as np

from leakworth.models.choice import Model
from leakworth.samples import Samples
from leakworth.splits import Plan
from leakworth.stage import run_stage
from leakworth.store import write_frame, write_json
from leakworth.train import train


def main(
    samples: Path,
    images: list[Path],
    split: Path,
    settings: Model,
    folds: list[int],
    predictions: Path,
    record: Path,
) -> None:
    pixels = np.load(images[0], mmap_mode="r") if images else None
    frame, about = train(settings, Samples.load(samples), pixels, Plan.load(split), folds)
    write_frame(predictions, frame)
    write_json(record, about)


if __name__ == "__main__":
    run_stage(main)
