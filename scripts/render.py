"""Render the studies' results as one Markdown page."""

from pathlib import Path

from leakworth.render.leakage import leakage_page
from leakworth.render.tables import tables_page
from leakworth.stage import run_stage
from leakworth.store import read_json

PAGES = {"leakage": leakage_page, "tables": tables_page}


def main(studies: list[Path], page: str, output: Path) -> None:
    output.write_text(PAGES[page]([read_json(study) for study in studies]), encoding="utf-8")


if __name__ == "__main__":
    run_stage(main)
