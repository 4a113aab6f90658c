"""Copy pretrained weights from a folder, or from Hugging Face, and record which they are."""

import shutil
from pathlib import Path

from leakworth.fit.weights import find_weights
from leakworth.stages.script import run_stage
from leakworth.stages.stored.files import write_json


def main(name: str, output: Path, record: Path) -> None:
    weights = find_weights(name)
    shutil.copyfile(weights.path, output)
    write_json(record, weights.model_copy(update={"path": output}))


if __name__ == "__main__":
    run_stage(main)
