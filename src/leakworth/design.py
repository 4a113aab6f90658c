"""The settings that say how a study is split."""

from typing import Literal

from pydantic import Field

from leakworth.settings import Settings


class Design(Settings):
    """`paired` scores both arms on every row; `holdout` gives each arm its own test set."""

    design: Literal["paired", "holdout"] = "paired"
    folds: int = Field(5, ge=2, le=100, description="For the paired design.")
    test_share: float = Field(0.2, gt=0, lt=1, description="For the holdout design.")

    @property
    def fold_count(self) -> int:
        return 1 if self.design == "holdout" else self.folds
