"""One split of a table's rows."""

from typing import NamedTuple

import numpy as np


class Fold(NamedTuple):
    """Row positions."""

    train: np.ndarray
    test: np.ndarray
