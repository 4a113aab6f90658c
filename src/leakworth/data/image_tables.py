"""A table for images that come without one: the subfolder is the label, and a train or test folder the split."""

from pathlib import PurePosixPath

import pandas as pd

from leakworth.data.image_files import ImageFile
from leakworth.data.parts import PART_OF
from leakworth.errors import InputError, listing
from leakworth.settings.roles import IMAGE, LABEL, PART


def folder_table(files: list[ImageFile]) -> pd.DataFrame:
    """Columns image and label, and split if every image lies under such a folder."""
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
