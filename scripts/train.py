"""Fit one model on a share of every arm's folds, and write its predictions."""

from pathlib import Path

from leakworth.fit.learner import Materials
from leakworth.fit.predictions import to_frame
from leakworth.fit.train import make_learner, train
from leakworth.fit.weights import Weights
from leakworth.settings.design import Design
from leakworth.settings.model import Model
from leakworth.stages.script import run_stage
from leakworth.stages.stored.files import read_array, read_optional, write_frame, write_json
from leakworth.stages.stored.plan import load_plan
from leakworth.stages.stored.table import load_table


def main(
    samples: Path,
    split: Path,
    images: list[Path],
    frozen: list[Path],
    weights: list[Path],
    model: Model,
    settings: Design,
    folds: str,
    predictions: Path,
    record: Path,
) -> None:
    table, plan = load_table(samples), load_plan(split)
    pixels, vectors = (read_array(paths[0]) if paths else None for paths in (images, frozen))
    learner = make_learner(
        model, Materials(table, settings.preprocess, pixels, vectors, read_optional(weights, Weights), plan.design)
    )
    (arms,), job = train(learner, [plan], (0, 1) if folds == "all" else (int(folds), settings.fold_count))
    write_frame(predictions, to_frame(arms, table, model.label, plan.seed))
    write_json(record, job)


if __name__ == "__main__":
    run_stage(main)
