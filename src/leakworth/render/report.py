"""report.html, with its figures and tables as files."""

import base64
from collections.abc import Callable
from pathlib import Path

import pandas as pd

from leakworth.checks.findings import Report
from leakworth.data.write import write_table
from leakworth.lookahead.report import AuditReport
from leakworth.render import advice, figures, grids, tables, words
from leakworth.render.grids import Grid
from leakworth.render.html import page
from leakworth.stages.files import Record

GRIDS: list[Callable[[Record], Grid]] = [
    grids.inflation,
    grids.signs,
    grids.scores,
    grids.sweeps,
    grids.recall,
    grids.matches,
    grids.missed_pairs,
    grids.splits,
    grids.corpus,
    grids.models,
    grids.sources,
]


def report_page(studies: list[Record], doses: Record | None = None, folder: Path | None = None) -> str:
    """The page. With a `folder`, each figure and table is written into its figures/ and tables/ too."""
    views = [
        {
            "record": study,
            "figures": {
                name: _figure(f"{study['study']}-{name}", caption, svg, folder)
                for name, caption, svg in figures.study_figures(study)
            },
            "tables": {
                make.__name__: _table(f"{study['study']}-{make.__name__}", make(study), folder) for make in GRIDS
            },
            "report": study["report"] and Report.from_dict(study["report"]),
        }
        for study in studies
    ]
    dose = None
    if doses:
        metric = {"in_points": True, "words": "balanced accuracy"}
        svg = figures.curve("group signature", [dose["signature"] for dose in doses["doses"]], doses["doses"], metric)
        dose = (
            _figure("dose-response", tables.DOSE_WORDS, svg, folder),
            _table("dose-response", grids.dose_response(doses), folder),
        )
    return page(
        "report", views=views, dose=dose, words=words, advice=advice, grids=grids, missed_words=tables.MISSED_WORDS
    )


def lookahead_page(report: AuditReport) -> str:
    return page(
        "lookahead", report=report, figure=_figure("", figures.TIMELINE_WORDS, figures.timeline(report.to_dict()), None)
    )


def _figure(name: str, caption: str, svg: str, folder: Path | None) -> Record:
    if folder:
        (folder / "figures").mkdir(exist_ok=True)
        (folder / "figures" / f"{name}.svg").write_text(svg, encoding="utf-8")
    return {"caption": caption, "data": base64.b64encode(svg.encode()).decode()}


def _table(name: str, grid: Grid, folder: Path | None) -> Grid:
    if folder and grid.rows:
        (folder / "tables").mkdir(exist_ok=True)
        write_table(pd.DataFrame(grid.rows, columns=grid.header), folder / "tables" / f"{name}.csv")
    return grid
