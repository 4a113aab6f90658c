"""The files that stages hand to each other."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Any

from leakworth.errors import InputError

if TYPE_CHECKING:
    import pandas as pd

FORMAT = 1

Record = dict[str, Any]


def write_json(path: Path, record: Record) -> None:
    path.write_text(json.dumps(record, indent=1, allow_nan=False) + "\n", encoding="utf-8")


def read_json(path: Path) -> Record:
    return json.loads(path.read_bytes())


def write_frame(path: Path, frame: "pd.DataFrame", **about: Any) -> None:
    """Write Parquet that carries the format version and `about` as the frame's attributes."""
    frame = frame.copy(deep=False)
    frame.attrs = {"format": FORMAT, **about}
    frame.to_parquet(path)


def read_frame(path: Path) -> tuple["pd.DataFrame", Record]:
    import pandas as pd

    remedy = "Delete it and run again."
    try:
        frame = pd.read_parquet(path)
    except (OSError, ValueError) as error:
        raise InputError(f"{path} is damaged ({error}). {remedy}") from None
    about, frame.attrs = dict(frame.attrs), {}
    if (found := about.pop("format", None)) != FORMAT:
        raise InputError(f"{path} has format {found}, and this version reads format {FORMAT}. {remedy}")
    return frame, about
