"""A plan: the arms of one seed, and the leaks that pairs of them price."""

from dataclasses import asdict, dataclass, field
from pathlib import Path

import numpy as np
import pandas as pd

from leakworth.data.folds import Fold
from leakworth.stages.files import read_frame, write_frame

CORRECT, BY_ROW, UNTOUCHED = "correct", "leaky", "own split, untouched"
SIDES = ["unused", "train", "test"]


@dataclass(frozen=True)
class Inputs:
    """What a model is given, apart from its rows."""

    hidden: tuple[str, ...] = ()  # suspect columns, which are made constant
    global_step: str | None = None  # the preprocessing step that is fitted on all rows
    as_computed: bool = False  # features as the user's function gives them, look-ahead and all


@dataclass(frozen=True)
class Arm:
    """One way to evaluate a study."""

    words: str
    folds: list[Fold]
    inputs: Inputs = Inputs()
    is_sound: bool = False  # no test row may have a relative, or a later row, in training


@dataclass(frozen=True)
class Leak:
    """A leak is worth its arm's score less that of the arm that it is set `against`."""

    name: str
    kind: str  # groups, duplicates, time, column, preprocessing, lookahead or split
    cause: str  # the subject of "... changes the score by"
    advice: str
    arm: str
    against: str = CORRECT
    note: str = ""  # where both arms are one, this says why


@dataclass
class Plan:
    seed: int
    design: str
    arms: dict[str, Arm] = field(default_factory=dict)
    leaks: list[Leak] = field(default_factory=list)

    def save(self, path: Path, rows: pd.Index) -> None:
        """Write one column per arm and fold, which says on which side each row is."""
        columns = {}
        for name, arm in self.arms.items():
            for number, fold in enumerate(arm.folds):
                sides = np.zeros(len(rows), dtype=np.int8)
                sides[fold.train], sides[fold.test] = SIDES.index("train"), SIDES.index("test")
                columns[f"{name}/{number}"] = pd.Categorical.from_codes(sides, SIDES)
        arms = {
            name: {"words": arm.words, "is_sound": arm.is_sound, "folds": len(arm.folds), **asdict(arm.inputs)}
            for name, arm in self.arms.items()
        }
        frame = pd.DataFrame(columns, index=rows.rename("row"))
        write_frame(path, frame, seed=self.seed, design=self.design, arms=arms, leaks=list(map(asdict, self.leaks)))

    @classmethod
    def load(cls, path: Path) -> "Plan":
        frame, about = read_frame(path)
        plan = cls(about["seed"], about["design"], leaks=[Leak(**leak) for leak in about["leaks"]])
        for name, arm in about["arms"].items():
            columns = (frame[f"{name}/{number}"] for number in range(arm["folds"]))
            folds = [Fold(np.flatnonzero(sides == "train"), np.flatnonzero(sides == "test")) for sides in columns]
            inputs = Inputs(tuple(arm["hidden"]), arm["global_step"], arm["as_computed"])
            plan.arms[name] = Arm(arm["words"], folds, inputs, arm["is_sound"])
        return plan
