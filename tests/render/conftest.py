import numpy as np
import pandas as pd
import pytest

import leakworth as lw
from leakworth.price.results import SweepResult

LONG = "a_name_with_no_end_" * 6
HOSTILE = ["<script>alert(1)</script>", "`x` | *y*", '" onload="z', "$x^$ {{ 7 * 7 }}", "患者番号" * 12]


@pytest.fixture(scope="session")
def study():
    """Patients on both sides of the user's own split, and a suspect column."""
    data = lw.make_grouped_classification(30, 4, n_features=3)
    table = pd.DataFrame(data.X, columns=["a", "b", "c"])
    split = np.where(np.arange(len(table)) < 90, "train", "test")
    return lw.measure_inflation("nearest", table, data.y, data.groups, suspect="c", split=split, seeds=[0, 1]).study


@pytest.fixture(scope="session")
def crowded(study):
    """That study with 12 models, 40 classes, a sweep, and the worst names."""
    (model,) = study.models.values()
    classes = {name: 600 - at for at, name in enumerate([LONG, *HOSTILE, *map(str, range(34))])}
    model = model.model_copy(update={"recall": {arm: dict.fromkeys(classes, 0.5) for arm in model.scores}})
    models = dict.fromkeys([LONG, *HOSTILE, *(f"linear C={10.0**power:g}" for power in range(-3, 3))], model)
    sweep = SweepResult(
        model="linear",
        setting="C",
        values=[0.001, 0.01, 0.1, 1, 10, 100],
        variants=list(models)[-6:],
        leak=study.ranked[0].name,
        contrasts=[None] * 6,
    )
    corpus = study.corpus.model_copy(update={"classes": classes})
    changes = {"study": LONG, "description": " ".join(HOSTILE), "models": models, "corpus": corpus, "sweeps": [sweep]}
    return study.model_copy(update=changes)
