"""Write a new file whole or not at all, with text that stays text in a spreadsheet."""

import gzip
import os
import secrets
from pathlib import Path

import pandas as pd

from leakworth.data.formats.packed import ending_of
from leakworth.data.formulas import defused
from leakworth.data.text import spelt
from leakworth.errors import InputError

SEPARATORS = {".csv": ",", ".tsv": "\t"}
GZIP_LEVEL = 6  # gzip's own default; Python's 9 is several times slower for little gain


def write_table(table: pd.DataFrame, path: Path, header: bool = True) -> None:
    """CSV or TSV (gzipped too) or Parquet, by the path's ending."""
    ending = table_ending(path)
    if ending == ".parquet":
        content = table.to_parquet(index=False)
    else:
        safe = {at: _safe(column) for at, (_, column) in enumerate(table.items())}
        names = header and defused(spelt(pd.Series(table.columns))).tolist()
        content = pd.DataFrame(safe).to_csv(sep=SEPARATORS[ending], index=False, header=names).encode()
    write_new(content, path)


def table_ending(path: Path) -> str:
    ending = ending_of(path.name)
    if ending not in (".parquet", *SEPARATORS):
        raise InputError(f"{path}: a table can be written as .csv, .tsv or .parquet.")
    return ending


def write_new(content: bytes, path: Path) -> None:
    """Gzipped if the name says so. The file gets its name only when it is whole, and only if that name is free."""
    if path.suffix.lower() == ".gz":
        content = gzip.compress(content, GZIP_LEVEL, mtime=0)
    part = path.with_name(f".{secrets.token_hex(8)}.part")
    try:
        with part.open("xb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())  # some file systems only find out here that they are full
        _claim(part, path)
    except OSError as error:
        raise InputError(f"{path} was not written: {error.strerror or error}.") from None
    finally:
        if part.exists():
            part.unlink()


def _claim(part: Path, path: Path) -> None:
    try:
        path.hardlink_to(part)  # unlike a rename, this fails if the name is taken
    except OSError:  # or if the file system has no links
        if os.path.lexists(path):
            raise InputError(f"{path} exists, and is never overwritten. Choose another name.") from None
        part.rename(path)


def _safe(column: pd.Series) -> pd.Series:
    return column if column.dtype.kind in "iufbmM" else defused(spelt(column))
