"""A target column, from the cells of a file."""

import pandas as pd

from leakworth.data.read import typed
from leakworth.data.text import as_text, is_text, plain_spelling
from leakworth.errors import InputError, listing


def read_labels(cells: pd.Series, as_spelt: bool = False, from_python: bool = False) -> pd.Series:
    """Numbers, or class names. Raise if one class seems to be spelt in two ways, unless `as_spelt`."""
    if from_python and as_spelt:  # where a blank has a value of its own, so that "NA" may be a class
        return as_text(cells).replace("", None)
    labels = typed(cells.to_frame(), [cells.name] if as_spelt else []).iloc[:, 0]
    if not is_text(labels):
        return labels
    labels = labels.str.normalize("NFC").replace("?", None)
    firsts = labels.dropna().drop_duplicates()
    spelling = plain_spelling(firsts.str.rstrip("."))
    if not as_spelt and spelling.duplicated().any():
        alike = firsts[spelling == spelling[spelling.duplicated()].iloc[0]]
        places = listing(f"{label!r} (row {row})" for row, label in alike.items())
        raise InputError(
            f"the target {labels.name!r} spells one class in several ways: {places}. "
            "Use one, or declare the column categorical if they are different classes."
        )
    return labels
