"""Compute every image's frozen ResNet-18 features, once for all folds and seeds."""

from pathlib import Path

import numpy as np

from leakworth.fit.frozen import frozen_features
from leakworth.stages.script import run_stage
from leakworth.stages.stored.files import read_array


def main(images: Path, weights: Path, output: Path) -> None:
    np.save(output, frozen_features(read_array(images), weights))


if __name__ == "__main__":
    run_stage(main)
