"""Read a study's table and write it as validated samples."""

from pathlib import Path
from typing import Any

import pandas as pd

from leakworth.errors import InputError
from leakworth.fetch import Receipt
from leakworth.loaders import load_function
from leakworth.prepare import prepare_samples
from leakworth.roles import Roles
from leakworth.stage import run_stage
from leakworth.tables.cells import numbered, read_cells


def main(table: list[Path], settings: dict[str, Any], output: Path) -> None:
    files = [Receipt.load(receipt).redeem() for receipt in table]
    loader = settings["loader"]
    cells = load_function(loader)(*files, **settings["params"]) if loader else read_cells(files[0])
    if not isinstance(cells, pd.DataFrame):
        raise InputError(f"{loader} returned {type(cells).__name__}, where a pandas DataFrame is needed.")
    try:
        samples = prepare_samples(numbered(cells) if loader else cells, Roles(**settings["roles"]), settings["image"])
    except InputError as error:
        raise InputError(f"{loader or files[0]}: {error}") from None
    samples.save(output)
    print(f"{len(samples):,} rows, {len(samples.classes):,} classes, {len(samples.features):,} feature columns")


if __name__ == "__main__":
    run_stage(main)
