"""A study's cells, from wherever its config says: a file, a loader function, or folders of images."""

from contextlib import ExitStack
from pathlib import Path

import pandas as pd

from leakworth.data.cells import numbered, read_cells
from leakworth.data.functions import load_function
from leakworth.data.image_files import list_images
from leakworth.data.image_tables import folder_table
from leakworth.data.read import load_array, reading
from leakworth.errors import InputError, listing
from leakworth.stages.files import Record


def study_cells(files: list[Path], arrays: list[Path], table: Record | None) -> tuple[pd.DataFrame, str]:
    """The cells, and what to call them in a message."""
    origin = (table and table["loader"]) or listing(files)
    if table is None:
        with ExitStack() as closing, reading(origin):
            cells = folder_table([file for source in files for file in list_images(source, closing)])
    elif table["loader"]:
        loaded = load_function(table["loader"])(*files, **table["params"])
        if not isinstance(loaded, pd.DataFrame):
            raise InputError(f"{origin} returned {type(loaded).__name__}, where a pandas DataFrame is needed.")
        with reading(origin):
            cells = numbered(loaded)
    else:
        cells = read_cells(files[0])
    for path in arrays:
        values = load_array(path)
        if len(values) != len(cells):
            raise InputError(f"{path} has {len(values):,} rows, and {origin} has {len(cells):,}.")
        cells = cells.join(pd.DataFrame(values, cells.index).rename(columns="array[{}]".format))
    return cells, origin
