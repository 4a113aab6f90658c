"""Render results as one Markdown page."""

from pathlib import Path

from leakworth.render.leakage import leakage_page
from leakworth.render.tables import calibration_page, tables_page
from leakworth.stage import run_stage
from leakworth.store import read_json


def main(records: list[Path], doses: list[Path], page: str, output: Path) -> None:
    loaded = list(map(read_json, records))
    if page == "tables":
        text = tables_page(loaded, *map(read_json, doses))
    else:
        text = leakage_page(loaded) if page == "leakage" else calibration_page({"cells": loaded})
    output.write_text(text, encoding="utf-8")


if __name__ == "__main__":
    run_stage(main)
