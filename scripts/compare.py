"""Score the predictions of one or more seeds, and measure the difference between the arms."""

from pathlib import Path
from typing import Any

import pandas as pd

from leakworth.compare import compare, floors, tally_predictions
from leakworth.fetch import Receipt
from leakworth.overlap import describe_corpus
from leakworth.provenance import describe_fits, describe_software, describe_source
from leakworth.samples import Samples
from leakworth.splits import Plan
from leakworth.stage import run_stage
from leakworth.store import read_frame, read_json, write_json


def main(
    samples: Path,
    sources: list[Path],
    splits: list[Path],
    audits: list[Path],
    predictions: list[Path],
    records: list[Path],
    settings: dict[str, Any],
    output: Path,
) -> None:
    study, plans = Samples.load(samples), [Plan.load(split) for split in splits]
    jobs, overlaps = [read_json(record) for record in records], [read_json(audit) for audit in audits]
    models = {}
    for name in dict.fromkeys(job["model"] for job in jobs):
        own = {path: job for path, job in zip(predictions, jobs, strict=True) if job["model"] == name}
        seeds = [
            tally_predictions(study, pd.concat(read_frame(path)[0] for path in own if own[path]["seed"] == plan.seed))
            for plan in plans
        ]
        models[name] = compare(seeds, settings["metrics"], study.classes, settings["design"] == "paired")
        models[name]["fits"] = describe_fits(list(own.values()))
    result = {
        "seeds": [plan.seed for plan in plans],
        "corpus": describe_corpus(study),
        "overlap": {arm: [fold for seed in overlaps for fold in seed[arm]] for arm in overlaps[0]},
        "models": models,
        "floors": floors(study, plans, settings["metrics"]),
        "sources": [describe_source(Receipt.load(source)) for source in sources],
    }
    write_json(output, settings | result | describe_software(jobs))


if __name__ == "__main__":
    run_stage(main)
