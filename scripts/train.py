"""Fit one model on a share of every arm's folds, and write its predictions."""

from pathlib import Path
from typing import Any

from leakworth.data.table import Samples
from leakworth.fit.learner import Materials
from leakworth.fit.predictions import to_frame
from leakworth.fit.train import make_learner, train
from leakworth.plan.plan import Plan
from leakworth.settings.model import Model
from leakworth.stages.files import read_array, write_frame, write_json
from leakworth.stages.script import run_stage


def main(
    samples: Path,
    split: Path,
    images: list[Path],
    frozen: list[Path],
    weights: list[Path],
    settings: dict[str, Any],
    predictions: Path,
    record: Path,
) -> None:
    study, plan, model = Samples.load(samples), Plan.load(split), Model(**settings["model"])
    pixels, vectors = (read_array(paths[0]) if paths else None for paths in (images, frozen))
    learner = make_learner(model, Materials(study, settings["preprocess"], pixels, vectors, next(iter(weights), None)))
    (arms,), about = train(learner, [plan], settings["share"])
    write_frame(predictions, to_frame(arms, study, model.label, plan.seed))
    write_json(record, about | {"seed": plan.seed})


if __name__ == "__main__":
    run_stage(main)
