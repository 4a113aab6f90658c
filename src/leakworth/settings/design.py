"""The settings that say how a study is split."""

from typing import Literal

from pydantic import Field

from leakworth.settings.base import OneOrMore, Settings

Step = Literal["target_encode", "impute", "scale", "select", "oversample", "pipeline"]


class Design(Settings):
    """`paired` scores both arms on the same rows; `holdout` and `kfold` are published protocols that do not."""

    design: Literal["paired", "holdout", "kfold"] = "paired"
    folds: int = Field(5, ge=2, le=100, description="For the paired and kfold designs.")
    test_share: float = Field(0.2, gt=0, lt=1, description="For the holdout design.")
    preprocess: OneOrMore[Step] = Field([], description="Steps to apply in every arm, and to price.")

    @property
    def allows_search(self) -> bool:
        """The published protocols are kept as they were published."""
        return self.design == "paired"

    @property
    def fold_count(self) -> int:
        return 1 if self.design == "holdout" else self.folds
