"""Inflation against the strength of a planted leak."""

from collections.abc import Sequence
from typing import Any

from leakworth.data.arguments import from_arguments
from leakworth.price.experiment import Experiment
from leakworth.price.results import Gain
from leakworth.settings.study import StudySettings
from leakworth.simulate.cohorts import Simulated, make_grouped_classification
from leakworth.simulate.results import Dose, DoseResponse


def dose_response(signatures: Sequence[float] = (0, 0.5, 1, 2, 3), seed: int = 0) -> DoseResponse:
    """Price one leak as it grows: with no signature there is nothing to leak, and the price should be zero.

    Parameters
    ----------
    signatures : the values of `group_signature` in `make_grouped_classification`.
    seed : of the cohort, which is otherwise the same at every dose.

    Returns
    -------
    Under "doses", a mapping for each: its `signature`, the linear model's `correct` and `leaky` balanced accuracy,
    the inflation's `estimate` and 95% `interval`, and the `stability_ratio`.

    Examples
    --------
    >>> import leakworth as lw
    >>> [dose["interval"][0] > 0 for dose in lw.dose_response([0, 2])["doses"]]
    [False, True]
    """
    doses = []
    for signature in signatures:
        cohort = make_grouped_classification(40, 15, signature, seed)
        gain, (correct, leaky) = price_cohort(cohort, "linear", seeds=range(5))
        figures = gain.model_dump(include={"estimate", "interval", "stability_ratio"})
        doses.append(Dose(signature=signature, correct=correct, leaky=leaky, **figures))  # type: ignore[typeddict-item]
    return {"doses": doses}


def price_cohort(
    cohort: Simulated, model: Any, leak: str | None = None, split: Any = None, **settings: Any
) -> tuple[Gain, list[float | None]]:
    """One leak's gain, and the correct and the leaky score. By default nothing is searched for."""
    given, roles = from_arguments(
        cohort.X, {"y": cohort.y, "groups": cohort.groups, "times": cohort.times, "split": split}
    )
    settings = {"screen": False, "metrics": "balanced_accuracy", "models": model} | settings
    experiment = Experiment(given, StudySettings.of(**roles, **settings))
    result, priced = experiment.run(n_jobs=1), experiment.leak(leak)
    ((name, gain),) = result.gains(priced).items()
    return gain, [result.models[name].score(arm, result.metrics[0].name) for arm in (priced.against, priced.arm)]
