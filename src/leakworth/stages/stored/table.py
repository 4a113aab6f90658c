"""samples.parquet"""

from dataclasses import fields
from pathlib import Path

import pandas as pd

from leakworth.data.table import Table
from leakworth.data.text import as_plain
from leakworth.stages.stored.files import read_frame, write_frame

EMBEDDING = "@embedding:"  # starts the name of each axis's column


def save_table(table: Table, path: Path) -> None:
    unread = {name: as_plain(table.frame[name]) for name in table.withheld if name in table.frame}
    vectors = pd.DataFrame(table.embeddings, table.frame.index).add_prefix(EMBEDDING)
    about = {each.name: getattr(table, each.name) for each in fields(table)}
    del about["frame"], about["embeddings"], about["native"], about["native_target"]
    write_frame(path, pd.concat([table.frame.assign(**unread), vectors], axis=1), **about)


def load_table(path: Path) -> Table:
    frame, about = read_frame(path)
    axes = [name for name in frame if name.startswith(EMBEDDING)]
    return Table(frame.drop(columns=axes), **about, embeddings=frame[axes].to_numpy() if axes else None)
