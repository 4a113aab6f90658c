"""The loader behind config/har.yaml."""

import io
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd


def load(archive: Path) -> pd.DataFrame:
    """UCI HAR's train and test parts as one table. The download holds the data in a second zip."""
    with zipfile.ZipFile(archive) as outer, zipfile.ZipFile(io.BytesIO(outer.read("UCI HAR Dataset.zip"))) as inner:

        def read(name: str, dtype: type) -> np.ndarray:
            return np.loadtxt(inner.open(f"UCI HAR Dataset/{name}.txt"), dtype)

        def pooled(name: str, dtype: type) -> np.ndarray:
            return np.concatenate([read(f"{part}/{name}_{part}", dtype) for part in ("train", "test")])

        names = [f"{number} {name}" for number, name in read("features", str)]  # the bare names repeat
        table = pd.DataFrame(pooled("X", float), columns=names)
        activities = read("activity_labels", str)[:, 1]
        return table.join(
            pd.DataFrame({"subject": pooled("subject", int), "activity": activities[pooled("y", int) - 1]})
        )
