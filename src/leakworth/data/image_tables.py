"""The images of a table's rows, and a table for images that come without one."""

from collections.abc import Sequence
from contextlib import AbstractContextManager
from pathlib import Path, PurePosixPath

import pandas as pd

from leakworth.data.image_files import Found, ImageFile, open_images
from leakworth.data.parts import PART_OF
from leakworth.data.table import Table
from leakworth.errors import InputError, listing
from leakworth.settings.sources import IMAGE, LABEL, PART


def table_images(table: Table, sources: Sequence[Path]) -> AbstractContextManager[list[Found]]:
    """Each row's image."""
    return open_images(sources, table.frame[table.image].fillna(""))


def folder_table(files: list[ImageFile]) -> pd.DataFrame:
    """Columns image and label, which is its subfolder, and split if each lies under a train or test folder."""
    if not files:
        raise InputError("there are no images.")
    rows = []
    for file in files:
        inside = PurePosixPath(file.name).parts[:-1]
        parts = [PART_OF[name.lower()] for name in (file.source.stem, *inside) if name.lower() in PART_OF]
        folders = [name for name in inside if name.lower() not in PART_OF]
        rows.append(
            {
                IMAGE: f"{file.source.absolute().name}/{file.name}",
                LABEL: folders[-1] if folders else None,
                PART: parts[-1] if parts else None,
            }
        )
    table = pd.DataFrame(rows, index=pd.RangeIndex(1, len(rows) + 1)).astype("str")
    if table[PART].nunique() > 1 and table[PART].hasnans:
        raise InputError(f"{listing(table[IMAGE][table[PART].isna()])} is in no train, validation or test folder.")
    return table if table[PART].nunique() > 1 else table.drop(columns=PART)
