"""The small data sets behind `example:NAME`, which need no network."""

import io
import zipfile
from collections.abc import Callable

import numpy as np
import pandas as pd
from PIL import Image

from leakworth.errors import DataNotFoundError, suggestion
from leakworth.simulate.cohorts import make_grouped_classification

SUBJECTS = 120
SIDE = 72


def example_bytes(name: str) -> bytes:
    if name not in EXAMPLES:
        raise DataNotFoundError(f"There is no example {name!r}. {suggestion(name, EXAMPLES)}")
    return EXAMPLES[name]()


def _csv(table: pd.DataFrame) -> bytes:
    return table.to_csv(index=False, lineterminator="\n").encode()


def _visits() -> bytes:
    data = make_grouped_classification(n_groups=100, rows_per_group=6, group_signature=1.0)
    table = pd.DataFrame(data.X.round(3)).add_prefix("marker_")
    table.insert(0, "patient_id", [f"P{group:03}" for group in data.groups])
    return _csv(table.assign(diagnosis=np.where(data.y, "case", "control")))


def _breast_cancer() -> bytes:
    """One real row per patient, in arbitrary batches of one class, so that splitting by row leaks nothing."""
    from sklearn.datasets import load_breast_cancer

    data = load_breast_cancer(as_frame=True)
    table = data.data.assign(diagnosis=data.target_names[data.target]).sample(frac=1, random_state=0)
    batch = table.groupby("diagnosis").cumcount() // 4
    return _csv(table.assign(arbitrary_batch=table["diagnosis"] + "-" + batch.astype(str)))


def _demand() -> bytes:
    random, days = np.random.default_rng(0), 360
    level = np.convolve(random.normal(size=days + 19), np.ones(20) / 20**0.5, "valid")
    sales = 100 + 8 * level + 6 * np.sin(np.arange(days) * 2 * np.pi / 7) + random.normal(0, 5, days)
    return _csv(pd.DataFrame({"day": pd.date_range("2024-01-01", periods=days), "sales": sales.round(1)}))


def _photographs() -> pd.DataFrame:
    subjects = np.repeat(np.arange(SUBJECTS), np.random.default_rng(0).integers(1, 6, SUBJECTS))
    names = [f"photo_{number:03}" for number in range(len(subjects))]
    return pd.DataFrame({"image_id": names, "subject_id": subjects, "kind": np.array(["dull", "red"])[subjects % 2]})


def _photograph(subject: int, shot: np.random.Generator) -> Image.Image:
    """A subject's own colour and mottling, seen from a random angle. Odd subjects tend to be redder."""
    own = np.random.default_rng(subject)
    colour = own.normal([120 + 36 * (subject % 2), 110, 110], 28)
    mottling = np.clip(colour + own.normal(0, own.uniform(15, 45), (24, 24, 3)), 0, 255).astype(np.uint8)
    scene = Image.fromarray(mottling).resize((2 * SIDE, 2 * SIDE), Image.Resampling.BICUBIC)
    left, top = (SIDE // 2 + shot.integers(-3, 4, 2)).tolist()  # Pillow refuses NumPy's integers
    view = scene.rotate(shot.uniform(-20, 20), Image.Resampling.BILINEAR).crop((left, top, left + SIDE, top + SIDE))
    return Image.fromarray(np.clip(np.asarray(view) + shot.normal(0, 2, (SIDE, SIDE, 3)), 0, 255).astype(np.uint8))


def _photo_archive() -> bytes:
    shot, content = np.random.default_rng(1), io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        for name, subject, _ in _photographs().itertuples(index=False):
            with archive.open(zipfile.ZipInfo(f"photos/{name}.jpg"), "w") as member:  # undated, so reproducible
                _photograph(subject, shot).save(member, "JPEG", quality=90)
    return content.getvalue()


EXAMPLES: dict[str, Callable[[], bytes]] = {
    "generated_visits.csv": _visits,
    "generated_photos.csv": lambda: _csv(_photographs()),
    "generated_photos.zip": _photo_archive,
    "generated_demand.csv": _demand,
    "breast_cancer.csv": _breast_cancer,
}
