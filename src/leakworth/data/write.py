"""Write a table whose text stays text in a spreadsheet."""

from pathlib import Path

import pandas as pd

from leakworth.data.cells import FORMULA, NUMBER
from leakworth.errors import InputError

SEPARATORS = {".csv": ",", ".tsv": "\t"}


def write_table(table: pd.DataFrame, path: Path) -> None:
    """CSV or TSV (gzipped too) or Parquet, by the path's ending."""
    ending = table_ending(path)
    if ending == ".parquet":
        table.to_parquet(path, index=False)
    else:
        safe = table.apply(lambda column: column if column.dtype.kind in "iufbmM" else _defused(column))
        safe.to_csv(path, sep=SEPARATORS[ending], index=False, header=_defused(pd.Series(table.columns)).tolist())


def table_ending(path: Path) -> str:
    ending = Path(path.name.lower().removesuffix(".gz")).suffix
    if ending not in (".parquet", *SEPARATORS):
        raise InputError(f"{path}: a table can be written as .csv, .tsv or .parquet.")
    return ending


def _defused(column: pd.Series) -> pd.Series:
    """An apostrophe keeps a spreadsheet from running a cell as a formula. The reader takes it off again."""
    text = column.astype("str")
    return text.mask(text.str.match(FORMULA) & ~text.str.fullmatch(NUMBER), "'" + text)
