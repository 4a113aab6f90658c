"""Other values for a column, of the same type."""

import numpy as np
import pandas as pd

NOISE = 2.0  # SDs
DRAWS = 8191  # repeated along a longer column


def altered(column: pd.Series, mode: str, random: np.random.Generator) -> pd.Series | None:
    """The column with `noise`, a `sign_flip` or a large `push`. None stands for missing, as `nullify` asks."""
    if mode == "nullify":
        return None
    kind = column.dtype.kind
    if kind == "b":
        return ~column
    if kind in "mM":
        return column + pd.Timedelta(days=int(random.integers(1, 400)))
    if kind not in "iuf":
        return _another_value(column, random)
    values = column.to_numpy(float, na_value=np.nan)
    glance = values[:: max(1, len(values) // 2000)]
    glance = glance[np.isfinite(glance)]
    spread = (glance.std() or abs(glance[0]) or 1) if len(glance) else 1
    if mode == "sign_flip":
        values = -values if kind != "u" else glance.max(initial=0) + 1 - values
    else:
        steps = 10 * spread if mode == "push" else NOISE * spread * random.standard_normal(min(len(values), DRAWS))
        steps = steps if kind == "f" else np.sign(steps) * np.ceil(np.abs(steps))
        steps = np.resize(steps, len(values))
        values = np.add(steps, values, out=steps)
    if kind != "f":
        limits = np.iinfo(getattr(column.dtype, "numpy_dtype", column.dtype))
        values = values.clip(max(limits.min, -(2**62)), min(limits.max, 2**62))
    return pd.Series(values, copy=False).astype(column.dtype)


def _another_value(column: pd.Series, random: np.random.Generator) -> pd.Series:
    try:
        codes, values = pd.factorize(column)
    except TypeError:  # cells that are lists
        return column.sample(frac=1, random_state=random)
    if len(values) < 2:
        return column
    return pd.Series(
        values.take((codes + random.integers(1, len(values), len(codes))) % len(values)), dtype=column.dtype
    )
