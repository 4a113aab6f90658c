"""Inflation against the strength of a planted leak."""

from collections.abc import Sequence

from leakworth.api.measure import measure_inflation
from leakworth.simulate.cohorts import make_grouped_classification
from leakworth.stages.files import Record


def dose_response(signatures: Sequence[float] = (0, 0.5, 1, 2, 3), seed: int = 0) -> Record:
    """The linear model's inflation on one generated cohort, as its groups' signatures grow."""
    doses = []
    for signature in signatures:
        data = make_grouped_classification(40, 15, signature, seed)
        result = measure_inflation(
            "linear", data.X, data.y, data.groups, seeds=5, metric="balanced_accuracy", screen=False
        )
        doses.append(
            {
                "signature": signature,
                "correct": result.correct_score,
                "leaky": result.leaky_score,
                "estimate": result.inflation,
                "interval": result.interval,
                "stability_ratio": result.stability_ratio,
            }
        )
    return {"doses": doses}
