"""The engine's three steps in one process: plan the arms, fit each fold, compare the predictions."""

from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd

from leakworth.data.columns import find_column
from leakworth.data.table import Samples
from leakworth.errors import InputError, listing
from leakworth.fit.learner import BaseLearner, Materials
from leakworth.fit.predictions import from_frame
from leakworth.fit.train import make_learner, train
from leakworth.plan.arms import plan_arms
from leakworth.plan.audit import audit_plan, count_overlaps
from leakworth.plan.screening import dataset_of, screen_table
from leakworth.price.compare import Comparer, Seeds
from leakworth.price.outcome import study_record
from leakworth.price.scorers import resolve_metrics
from leakworth.settings.design import Design
from leakworth.settings.model import Model
from leakworth.stages.files import Record

KEYS = ["seed", "arm", "fold", "row"]


class Experiment:
    """A study's arms for each seed, to be trained here with `run`, or elsewhere with `folds` and `score`."""

    def __init__(
        self, samples: Samples, design: Design, seeds: Sequence[int], metrics: list[Any], search: bool = True
    ) -> None:
        if not seeds or len(set(seeds)) < len(seeds) or min(seeds) < 0:
            raise InputError(f"The seeds must be different whole numbers from 0, and they are {list(seeds)}.")
        self.samples, self.design = samples, design
        searched = dataset_of(samples) if search and design.allows_search else None
        screen = screen_table(samples, searched)
        self.plans = [plan_arms(samples, screen, design, seed) for seed in seeds]
        self.audits = [
            {"overlap": count_overlaps(samples, screen, plan)}
            if at or searched is None
            else audit_plan(samples, searched, screen, plan, thorough=False)
            for at, plan in enumerate(self.plans)
        ]
        self.comparer = Comparer(samples, screen.units(samples), self.plans, resolve_metrics(metrics, samples))

    def run(self, models: Mapping[str, Any], n_jobs: int = -1) -> Record:
        """Train each `Model` or scikit-learn estimator, and compare its arms."""
        predictions: dict[str, Seeds] = {}
        jobs = []
        for name, model in models.items():
            predictions[name], job = train(self._learner(name, model), self.plans, n_jobs=n_jobs)
            jobs.append(job)
        return study_record(self.comparer, predictions, self.audits, jobs)

    def folds(self) -> pd.DataFrame:
        """One line for each seed, arm, fold and row in it, with the row's side and the columns to withhold."""
        for leak in self.plans[0].leaks:
            if leak.kind in ("preprocessing", "lookahead"):
                raise InputError(f"Folds alone cannot express {leak.cause}. Price that here, or leave it out.")
        parts = [
            pd.DataFrame(
                {"seed": plan.seed, "arm": name, "fold": number, "row": self.samples.table.index[rows], "side": side}
            ).assign(withhold=";".join(arm.inputs.hidden))
            for plan in self.plans
            for name, arm in plan.arms.items()
            for number, fold in enumerate(arm.folds)
            for side, rows in fold._asdict().items()
        ]
        return pd.concat(parts, ignore_index=True)

    def score(self, predictions: pd.DataFrame) -> Record:
        """Compare predictions made elsewhere: the test lines of `folds`, with `predicted` and optionally `p(CLASS)`."""
        frame = predictions.rename(columns={find_column(key, predictions.columns): key for key in [*KEYS, "predicted"]})
        frame = frame[frame["side"] != "train"] if "side" in frame else frame
        models: dict[str, Seeds] = {}
        for name, own in frame.groupby("model", sort=False) if "model" in frame else [("your model", frame)]:
            models[str(name)] = seeds = [
                from_frame(own[own["seed"] == plan.seed], self.samples, plan) for plan in self.plans
            ]
            for plan, arms in zip(self.plans, seeds, strict=True):
                if missing := [repr(arm) for arm in plan.arms if arm not in arms]:
                    raise InputError(f"seed {plan.seed} has no predictions for the arm {listing(missing)}.")
        if extra := set(frame["seed"]) - {plan.seed for plan in self.plans}:
            raise InputError(
                f"seed {listing(extra)} is not among the seeds given. Use the settings that made the folds."
            )
        return study_record(self.comparer, models, self.audits, [])

    def _learner(self, name: str, model: Any) -> BaseLearner:
        materials = Materials(self.samples, self.design.preprocess)
        if isinstance(model, Model):
            if model.needs_images:
                raise InputError(f"{name} needs images, so it runs in the workflow only.")
            return make_learner(model, materials)
        from leakworth.fit.tabular import Learner

        return Learner(Model.model_construct(name=name), materials, model)
