"""Audit a study's feature function, and write its samples with the features as computed and as known at the time."""

from pathlib import Path
from typing import Any

from leakworth.fetch import redeem_all
from leakworth.lookahead.study import samples_through
from leakworth.roles import Roles
from leakworth.stage import run_stage
from leakworth.store import write_json
from leakworth.study_cells import study_cells
from leakworth.tables.read import reading


def main(table: list[Path], settings: dict[str, Any], output: Path, audit: Path) -> None:
    cells, origin = study_cells(redeem_all(table), [], settings["table"])
    roles = Roles(**settings["roles"])
    with reading(origin):
        samples, report = samples_through(
            settings["function"], cells, roles, settings["image"], settings["known_after"]
        )
    samples.save(output)
    write_json(audit, report.to_dict())
    print(report)


if __name__ == "__main__":
    run_stage(main)
