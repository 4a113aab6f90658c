"""Score the predictions of one or more seeds, and measure what each leak is worth."""

from collections import defaultdict
from pathlib import Path
from typing import Any

import pandas as pd

from leakworth.data.table import Samples
from leakworth.fit.predictions import from_frame
from leakworth.plan.plan import Plan
from leakworth.plan.screen import Screen
from leakworth.price.compare import Comparer, Seeds
from leakworth.price.outcome import study_record, sweep_record, with_evidence
from leakworth.price.provenance import describe_source
from leakworth.price.scorers import resolve_metrics
from leakworth.stages.fetch import Receipt
from leakworth.stages.files import read_frame, read_json, write_json
from leakworth.stages.script import run_stage


def main(
    samples: Path,
    screen: Path,
    sources: list[Path],
    matches: list[Path],
    lookahead: list[Path],
    splits: list[Path],
    audits: list[Path],
    predictions: list[Path],
    records: list[Path],
    settings: dict[str, Any],
    output: Path,
) -> None:
    study, plans, jobs = Samples.load(samples), list(map(Plan.load, splits)), list(map(read_json, records))
    comparer = Comparer(study, Screen.load(screen).units(study), plans, resolve_metrics(settings["metrics"], study))
    files: dict[str, dict[int, list[Path]]] = defaultdict(lambda: defaultdict(list))
    for path, job in zip(predictions, jobs, strict=True):
        files[job["model"]][job["seed"]] += [path] * bool(job["fits"])
    models: dict[str, Seeds] = {
        name: [from_frame(pd.concat(read_frame(path)[0] for path in own[plan.seed]), study, plan) for plan in plans]
        for name, own in files.items()
    }
    record = study_record(comparer, models, list(map(read_json, audits)), jobs) | settings["labels"]
    record["sweeps"] = [sweep_record(comparer, models, sweep) for sweep in settings["sweeps"]]
    record["sources"] = [describe_source(Receipt.load(source)) for source in sources]
    write_json(
        output, with_evidence(record, *(read_json(paths[0]) if paths else None for paths in (matches, lookahead)))
    )


if __name__ == "__main__":
    run_stage(main)
