"""What can be found without a split: sets of copies, and columns that give the target away."""

from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import pandas as pd

from leakworth.data.ids import linked
from leakworth.data.table import Samples
from leakworth.stages.files import read_frame, write_frame


@dataclass(frozen=True)
class Screen:
    copies: dict[str, np.ndarray] = field(default_factory=dict)  # cluster codes, by what kind of copy they join
    suspects: list[list[str]] = field(default_factory=list)  # each set of columns is one leak
    recovered: np.ndarray | None = None  # clusters to price beside the ids, rather than with them

    def units(self, samples: Samples) -> np.ndarray:
        """Codes for the sets of rows that a correct split keeps whole."""
        return linked([samples.units, *self.copies.values()], len(samples))

    def save(self, path: Path, rows: pd.Index) -> None:
        extra = {} if self.recovered is None else {"recovered": self.recovered}
        write_frame(path, pd.DataFrame({"row": rows, **self.copies, **extra}), suspects=self.suspects)

    @classmethod
    def load(cls, path: Path) -> "Screen":
        frame, about = read_frame(path)
        codes = {name: column.to_numpy() for name, column in frame.items() if name != "row"}
        recovered = codes.pop("recovered", None)
        return cls(codes, about["suspects"], recovered)
