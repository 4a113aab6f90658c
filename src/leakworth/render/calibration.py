"""calibration.md"""

from leakworth.render.grids import Grid
from leakworth.render.markdown import document, table
from leakworth.simulate.results import Coverage


def calibration_page(cells: list[Coverage]) -> str:
    usual, hard = (table(coverages(cells, is_hard)) for is_hard in (False, True))
    return document("# Calibration of the 95% interval", usual, "## Where it is known to fall short", hard) + "\n"


def coverages(cells: list[Coverage], is_hard: bool) -> Grid:
    rows = [
        [
            cell.name,
            cell.model,
            f"{cell.cohorts:,}",
            f"{cell.mean:+z.3f}",
            f"{cell.coverage:.1%}",
            f"{cell.width:.2f}",
            f"{cell.excludes_zero:.1%}" if cell.is_clean else "",
        ]
        for cell in cells
        if cell.is_hard == is_hard
    ]
    return Grid(
        ["cohorts like", "model", "cohorts", "mean inflation", "coverage", "width over need", "false alarms"], rows
    )
