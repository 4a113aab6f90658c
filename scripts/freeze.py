"""Compute every image's frozen ResNet-18 features, once for all folds and seeds."""

from pathlib import Path

import numpy as np

from leakworth.models.frozen import frozen_features
from leakworth.stage import run_stage
from leakworth.store import read_array


def main(images: Path, weights: Path, output: Path) -> None:
    np.save(output, frozen_features(read_array(images), weights))


if __name__ == "__main__":
    run_stage(main)
