"""Copy pretrained weights from a folder, or from Hugging Face."""

import shutil
from pathlib import Path

from leakworth.fit.weights import find_weights
from leakworth.stages.script import run_stage


def main(name: str, output: Path) -> None:
    shutil.copyfile(find_weights(name), output)


if __name__ == "__main__":
    run_stage(main)
