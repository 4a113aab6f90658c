"""The files that stages hand to each other."""

import json
import shlex
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

from leakworth.errors import InputError

if TYPE_CHECKING:
    import numpy as np
    import pandas as pd

FORMAT = 1

Record = dict[str, Any]


def write_json(path: Path, record: Record) -> None:
    path.write_text(json.dumps(record, indent=1, allow_nan=False) + "\n", encoding="utf-8")


def read_json(path: Path) -> Record:
    with _reading(path):
        return json.loads(path.read_bytes())


def read_array(path: Path) -> "np.ndarray":
    """Mapped, so that jobs share one copy in memory."""
    import numpy as np

    with _reading(path):
        return np.load(path, mmap_mode="r")


def write_frame(path: Path, frame: "pd.DataFrame", **about: Any) -> None:
    """Write Parquet that carries the format version and `about` as the frame's attributes."""
    frame = frame.copy(deep=False)
    frame.attrs = {"format": FORMAT, **about}
    frame.to_parquet(path)


def read_frame(path: Path) -> tuple["pd.DataFrame", Record]:
    import pandas as pd

    with _reading(path):
        frame = pd.read_parquet(path)
        about, frame.attrs = dict(frame.attrs), {}
        if (found := about.pop("format", None)) != FORMAT:
            raise ValueError(f"it has format {found}, and this version reads format {FORMAT}")
    return frame, about


@contextmanager
def _reading(path: Path) -> Iterator[None]:
    try:
        yield
    except FileNotFoundError:
        raise
    except (OSError, ValueError, EOFError) as error:
        raise InputError(f"{path} is damaged ({error}).\nType `rm {shlex.quote(str(path))}` and run again.") from None
