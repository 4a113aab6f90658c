"""What a study's table holds, and how many test rows ordinary splits of it leak."""

import numpy as np

from leakworth.data.table import Table
from leakworth.plan.audit import count_overlap
from leakworth.plan.dealing import hold_out
from leakworth.price.results import Corpus, Heading, Leakage, Level
from leakworth.relations.ids import shared_ids

HOLDOUT_SEEDS = 20


def describe_corpus(table: Table) -> Corpus:
    sizes = np.bincount(table.truth).tolist() if table.classes else []
    return Corpus(
        rows=len(table),
        dropped_rows=table.dropped_rows,
        target=str(table.target),
        classes=dict(zip(map(str, table.classes), sizes, strict=True)),
        levels=[_describe_level(table, name, codes) for name, codes in table.levels.items()],
        positive=str(table.classes[table.positive]) if len(table.classes) == 2 else None,
        withheld=table.withheld,
        guessed=table.guessed,
        kinds={name: column.kind for name, column in table.columns.items() if column.kind != "number"},
    )


def _describe_level(table: Table, name: str, codes: np.ndarray) -> Level:
    sizes = table.frame[name].value_counts().to_numpy()
    return Level(
        name=name,
        groups=len(sizes),
        respelt=len(sizes) - codes.max() - 1,
        repeated=(sizes > 1).sum(),
        rows_in_repeated=sizes[sizes > 1].sum(),
        largest=sizes.max(),
    )


def measure_leakage(table: Table, test_share: float, heading: Heading) -> Leakage:
    """The overlap of ordinary holdouts, by row and by group, and of the user's own split."""
    ids = shared_ids(table)
    holdouts = {
        kind: [count_overlap(ids, hold_out(units, test_share, seed)) for seed in range(HOLDOUT_SEEDS)]
        for kind, units in {"row": np.arange(len(table)), "group": table.units}.items()
        if ids and 0 < round((units.max() + 1) * test_share) <= units.max()
    }
    own = {name: count_overlap(ids, fold) for name, fold in table.own_folds.items() if ids}
    return Leakage(
        **dict(heading), corpus=describe_corpus(table), test_share=test_share, holdouts=holdouts, own_split=own
    )
