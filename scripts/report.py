"""Write the report as one HTML file, and each of its figures and tables beside it."""

from pathlib import Path

from leakworth.price.results import StudyResult
from leakworth.render.report import report_page
from leakworth.simulate.results import DoseResponse
from leakworth.stages.script import run_stage
from leakworth.stages.stored.files import read_json, read_optional


def main(records: list[Path], doses: list[Path], output: Path) -> None:
    studies = [read_json(path, StudyResult) for path in records]
    output.write_text(report_page(studies, read_optional(doses, DoseResponse), output.parent), encoding="utf-8")


if __name__ == "__main__":
    run_stage(main)
