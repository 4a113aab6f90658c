"""Sets of copies, exact or near, so that other searches can count each set once."""

from contextlib import suppress

import numpy as np
import pandas as pd

from leakworth.data.ids import linked
from leakworth.data.table import Table
from leakworth.errors import CheckSkippedError
from leakworth.relations.copies import exact_copies
from leakworth.relations.near import near_copies


def copy_sets(table: Table) -> np.ndarray:
    """Codes for the rows that are copies of each other, exact or near."""
    found = []
    for search in (exact_copies, near_copies):
        with suppress(CheckSkippedError):
            found += [] if (relation := table.once(search)).is_empty else [relation.components]
    return linked(found, len(table))


def originals(table: Table) -> np.ndarray:
    """Whether each row is the first of its set of copies."""
    return ~pd.Index(table.once(copy_sets)).duplicated()
