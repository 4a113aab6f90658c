"""Read a study's table and write it as validated samples."""

from pathlib import Path
from typing import Any

from leakworth.data.load import study_cells
from leakworth.data.prepare import prepare_samples
from leakworth.data.read import reading
from leakworth.settings.roles import Roles
from leakworth.stages.fetch import redeem_all
from leakworth.stages.script import run_stage


def main(table: list[Path], array: list[Path], settings: dict[str, Any], output: Path) -> None:
    cells, origin = study_cells(redeem_all(table), redeem_all(array), settings["table"])
    roles = Roles(**settings["roles"])
    if array and (roles.features or settings["image"]):
        roles = roles.model_copy(update={"features": roles.features + list(cells.filter(regex=r"^array\[").columns)})
    with reading(origin):
        samples = prepare_samples(cells, roles, settings["image"])
    samples.save(output)
    print(f"{len(samples):,} rows, {len(samples.classes):,} classes, {len(samples.features):,} feature columns")


if __name__ == "__main__":
    run_stage(main)
