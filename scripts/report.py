"""Write the report as one HTML file, and each of its figures and tables beside it."""

from pathlib import Path

from leakworth.render.report import report_page
from leakworth.stages.files import read_json
from leakworth.stages.script import run_stage


def main(records: list[Path], doses: list[Path], output: Path) -> None:
    dose = read_json(doses[0]) if doses else None
    output.write_text(report_page(list(map(read_json, records)), dose, output.parent), encoding="utf-8")


if __name__ == "__main__":
    run_stage(main)
