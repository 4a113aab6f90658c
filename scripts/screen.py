"""Find the copies and the suspect columns that every seed's split must close."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from leakworth.data.table import Samples
from leakworth.plan.screening import dataset_of, screen_table
from leakworth.stages.files import read_frame
from leakworth.stages.script import run_stage


def main(samples: Path, matches: list[Path], settings: dict[str, Any], output: Path) -> None:
    study = Samples.load(samples)
    screen = screen_table(study, dataset_of(study) if settings["search"] else None)
    for codes in (read_frame(path)[0]["@group"].to_numpy() for path in matches):
        if codes.max() + 1 < len(codes):
            beside = settings["duplicates"] == "compare" and study.groups
            screen = replace(screen, recovered=codes) if beside else replace(screen, copies={"matched images": codes})
    screen.save(output, study.table.index)


if __name__ == "__main__":
    run_stage(main)
