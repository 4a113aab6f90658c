"""A user's own split, from the column that names each row's part."""

import numpy as np
import pandas as pd

from leakworth.data.folds import Fold
from leakworth.data.text import as_text, blank_missing, is_text, plain_spelling
from leakworth.errors import InputError, listing

SPELLINGS = {
    "train": ["train", "training", "trn", "tr", "trainset", "trainingset"],
    "validation": ["validation", "val", "valid", "validate", "dev", "development", "validationset"],
    "test": ["test", "testing", "tst", "te", "holdout", "heldout", "eval", "evaluation", "testset"],
}
UNUSED, TRAIN_VS_TEST = "unused", "train vs test"
PART_OF = {spelling: part for part, spellings in SPELLINGS.items() for spelling in spellings} | {UNUSED: UNUSED}
MOST_FOLDS = 100


def find_split_column(cells: pd.DataFrame) -> str | None:
    """The last column that says train and test."""
    for name in cells.columns[::-1]:
        is_worded = is_text(cells[name]) and str(cells[name].iloc[0]).lower() in PART_OF
        if is_worded and len(set(cells[name].str.lower().map(PART_OF).dropna().unique()) - {UNUSED}) > 1:
            return name
    return None


def name_parts(column: pd.Series) -> pd.Series:
    """Each row's part: train, validation, test or unused where the column says so, else its fold's name."""
    codes, spellings = pd.factorize(column)
    plain = plain_spelling(blank_missing(as_text(pd.Series(spellings))).str.replace(r"[_-]\b(?=\D)", "", regex=True))
    flag = str(column.name).lower()
    if set(plain.dropna()) in ({"0", "1"}, {"false", "true"}) and ("test" in flag) != ("train" in flag):
        plain = (plain.isin(["1", "true"]) == ("test" in flag)).map({True: "test", False: "train"}).where(plain.notna())
    parts = pd.Series(plain.replace(PART_OF).array.take(codes, allow_fill=True), index=column.index, name=column.name)
    if parts.hasnans:
        raise InputError(
            f"column {column.name!r} gives no part for row {listing(parts.index[parts.isna()])}. "
            "Write train, validation, test or unused there."
        )
    known = parts.isin(PART_OF.values())
    if known.any() and not known.all():
        row = parts.index[~known][0]
        raise InputError(
            f"row {row} of column {column.name!r} holds {column[row]!r}. Write train, validation, test or unused there."
        )
    if not 2 <= len(set(parts.unique()) - {UNUSED}) <= MOST_FOLDS:
        raise InputError(
            f"column {column.name!r} holds {listing(map(repr, spellings))}, but a split has 2 to {MOST_FOLDS} parts."
        )
    return parts


def part_pairs(parts: pd.Series) -> dict[str, Fold]:
    """The earlier and later rows of every pair of named parts, or else of each fold against the rest."""
    present = [part for part in SPELLINGS if (parts == part).any()]
    if not present:
        folds = sorted(parts.unique(), key=lambda name: (len(name), name))
        return {f"fold {fold}": Fold(np.flatnonzero(parts != fold), np.flatnonzero(parts == fold)) for fold in folds}
    return {
        f"{earlier} vs {later}": Fold(np.flatnonzero(parts == earlier), np.flatnonzero(parts == later))
        for at, earlier in enumerate(present)
        for later in present[at + 1 :]
    }
