"""Audit a study's feature function, and write its samples with the features as computed and as known at the time."""

from pathlib import Path
from typing import Any

from leakworth.data.load import study_cells
from leakworth.data.read import reading
from leakworth.lookahead.study import samples_through
from leakworth.settings.roles import Roles
from leakworth.stages.fetch import redeem_all
from leakworth.stages.files import write_json
from leakworth.stages.script import run_stage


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
