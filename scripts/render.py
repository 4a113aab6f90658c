"""Render results as one Markdown page."""

from pathlib import Path

from leakworth.price.results import Leakage, StudyResult
from leakworth.render.calibration import calibration_page
from leakworth.render.leakage import leakage_page
from leakworth.render.tables import tables_page
from leakworth.simulate.results import Coverage, DoseResponse
from leakworth.stages.script import run_stage
from leakworth.stages.stored.files import read_json, read_optional


def main(records: list[Path], doses: list[Path], page: str, output: Path) -> None:
    if page == "tables":
        text = tables_page([read_json(path, StudyResult) for path in records], read_optional(doses, DoseResponse))
    elif page == "leakage":
        text = leakage_page([read_json(path, Leakage) for path in records])
    else:
        text = calibration_page([read_json(path, Coverage) for path in records])
    output.write_text(text, encoding="utf-8")


if __name__ == "__main__":
    run_stage(main)
