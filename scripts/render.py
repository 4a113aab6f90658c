"""Render results as one Markdown page."""

from collections.abc import Callable
from pathlib import Path

from leakworth.render.leakage import leakage_page
from leakworth.render.tables import calibration_page, tables_page
from leakworth.stages.files import read_json
from leakworth.stages.script import run_stage

PAGES: dict[str, Callable[..., str]] = {"tables": tables_page, "leakage": leakage_page, "calibration": calibration_page}


def main(records: list[Path], doses: list[Path], page: str, output: Path) -> None:
    loaded = list(map(read_json, records))
    text = PAGES[page](loaded, *map(read_json, doses))
    output.write_text(text, encoding="utf-8")


if __name__ == "__main__":
    run_stage(main)
