"""Numbers and verdicts in words, the same in every format. Nothing here is markup."""

import math
from collections.abc import Sequence
from statistics import fmean, stdev

from leakworth.errors import listing
from leakworth.stages.files import Record

UNDEFINED = "not defined"
FLOORS = {"commonest": "always the commonest class", "proportional": "guess in proportion", "mean": "always the mean"}
DESIGNS = {
    "paired": "A leak's two arms predict the same rows. The interval covers the sampling of the cohort and the seeds.",
    "holdout": (
        "The arms do not share test rows, so part of the difference is the test sets. The interval is "
        "Student's t over seeds, and does not cover the sampling of groups. No copies or columns are searched for."
    ),
    "kfold": (
        "The arms' folds do not share test rows, and each score is a mean over folds. The grouped arm is the same at "
        "every seed. No copies or columns are searched for."
    ),
}


def sentence_case(text: str) -> str:
    return text[:1].upper() + text[1:]


def title(study: Record) -> str:
    return study["study"] + (" (generated data)" if study["generated"] else "")


def score(value: float | None, like: float | None = None) -> str:
    """To three decimals, or more where the score that it belongs with, `like`, is very small."""
    if value is None or math.isnan(value):
        return UNDEFINED
    size = abs(value if like is None else like)
    return f"{value:z,.0f}" if size >= 1000 else f"{value:z.3g}" if 0 < size < 0.01 else f"{value:z.3f}"


def mean(values: Sequence[float | None]) -> float | None:
    return None if None in values else fmean(value or 0 for value in values)


def mean_and_sd(values: Sequence[float]) -> str:
    centre = mean(values)
    return score(centre) + (f" ± {score(stdev(values), centre)}" if len(values) > 1 and centre is not None else "")


def difference(value: float | None, metric: Record) -> str:
    if value is None:
        return UNDEFINED
    if metric["in_points"]:
        return f"{100 * value:+z.2f}"
    return f"{value:+z.3f}" if 0.001 <= abs(value) < 100 or not value else f"{value:+z.4g}"


def interval(gain: Record, metric: Record) -> str:
    return " to ".join(difference(end, metric) for end in gain["interval"]) if gain["interval"] else "none"


def reading(gain: Record) -> str:
    if gain["estimate"] is None:
        return "the metric is not defined on these folds, as when each holds one class"
    if gain["interval"] is None:
        return "too few seeds or groups for an interval"
    low, high = gain["interval"]
    if low == high == 0:
        return "both arms score alike in every group"
    return "above zero" if low > 0 else "below zero" if high < 0 else "crosses zero"


def change(gain: Record, metric: Record, model: str = "") -> str:
    """As in: +4.06 points for linear (95% interval +0.84 to +7.27, above zero)."""
    amount = difference(gain["estimate"], metric) + " points" * metric["in_points"]
    bounds = f"95% interval {interval(gain, metric)}, " if gain["interval"] else ""
    return f"{amount}{f' for {model}' if model else ''} ({bounds}{reading(gain)})"


def ranked(study: Record) -> list[Record]:
    """The leaks, by the most that each adds to any model on the first metric."""
    metric = study["metrics"][0]["name"]

    def worth(leak: Record) -> float:
        gains = [model["inflation"].get(leak["name"], {}).get(metric, {}) for model in study["models"].values()]
        return max(gain.get("estimate") or 0 for gain in gains)

    return sorted(study["leaks"], key=lambda leak: (leak["arm"] == leak["against"], -worth(leak)))


def price(study: Record, leak: Record, most_models: int = 4) -> str:
    """What one leak is worth on the first metric, as a clause."""
    if leak["arm"] == leak["against"]:
        return f"{leak['cause']} adds nothing, because {leak['note']}"
    metric = study["metrics"][0]
    gains = {name: model["inflation"].get(leak["name"]) for name, model in study["models"].items()}
    parts = [change(gain[metric["name"]], metric, name) for name, gain in gains.items() if gain]
    if not parts:
        return f"{leak['cause']} was not priced, since no model reads the table"
    verb = "changes" if metric["sign"] > 0 else "lowers"
    more = f", with {len(parts) - most_models} more models in the tables" if len(parts) > most_models else ""
    return f"{leak['cause']} {verb} {metric['words']} by {' and by '.join(parts[:most_models])}{more}"


def verdict(study: Record) -> str:
    """One sentence."""
    leaks = ranked(study)
    if leaks:
        others = [leak["name"] for leak in leaks[1:]]
        text = price(study, leaks[0]) + (f"; also priced: {listing(others)}" if others else "")
    else:
        text = "nothing was priced, as no leak was named or found, which does not show that there is none"
    return text + ("; a check still warns of a leak that no arm closes." if study["left_open"] else ".")


def limits(study: Record) -> list[str]:
    notes = [f"{sentence_case(leak['name'])}: {leak['note']}." for leak in study["leaks"] if leak["note"]]
    still = [f"Still open in the correct arm, whose score may be too high: {summary}" for summary in study["left_open"]]
    return [*still, *notes, *study["cautions"]]
