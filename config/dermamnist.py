"""The loader behind the DermaMNIST study in config/real-tables.yaml."""

from pathlib import Path

import pandas as pd

from leakworth.data.cells import read_cells


def load(folder: Path) -> pd.DataFrame:
    """HAM10000's table with DermaMNIST's split."""
    return read_cells(folder / "HAM10000_metadata.csv").merge(
        read_cells(folder / "dermamnist_split.csv"), validate="1:1"
    )
