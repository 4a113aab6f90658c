"""Figures as SVG. Users' text is never read as mathematics."""

import io
import textwrap
import warnings
from collections.abc import Callable, Iterator, Sequence
from functools import wraps
from typing import Any

import matplotlib
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from leakworth.lookahead.report import Lookahead
from leakworth.plan.plan import CORRECT
from leakworth.price.results import DescribedLeak, Difference, Gain, Scale, StudyResult
from leakworth.render import grids, words
from leakworth.render.markdown import printable

SOUND, LEAKY, QUIET = "#1f62a8", "#c8501e", "#566173"
MOST_LINES = 30
STYLE: dict[Any, Any] = {
    "text.parse_math": False,
    "svg.fonttype": "none",
    "svg.hashsalt": "leakworth",
    "font.size": 11,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "legend.frameon": False,
}


def svg(draw: Callable[..., None]) -> Callable[..., str]:
    @wraps(draw)
    def drawn(*data: Any) -> str:
        with matplotlib.rc_context(STYLE), warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Glyph")  # the browser's fonts draw the text
            figure, text = Figure((6.5, 3), layout="constrained"), io.StringIO()
            draw(figure.add_subplot(), *data)
            figure.savefig(text, format="svg", metadata={"Date": None})
        return text.getvalue()

    return drawn


def _lines(axes: Axes, labels: list[str]) -> None:
    """One line per label, from the top down."""
    axes.set_yticks(
        range(len(labels)), [textwrap.fill(printable(label), 30, max_lines=2, placeholder="…") for label in labels]
    )
    axes.set_ylim(len(labels) - 0.5, -0.5)
    axes.figure.set_figheight(1 + 0.42 * len(labels))  # type: ignore[union-attr]


def _scale(metric: Scale) -> tuple[int, str]:
    return (100, f"inflation of {metric.words}, points") if metric.in_points else (1, f"inflation of {metric.words}")


def _estimates(gains: Sequence[Difference], scale: int) -> tuple[np.ndarray, np.ndarray]:
    centres = scale * np.array([gain.estimate for gain in gains], float)
    ends = scale * np.array([gain.interval or [None, None] for gain in gains], float).T
    return centres, np.abs(ends - centres)


@svg
def _forest(axes: Axes, gains: list[tuple[list[str], Gain, Scale]]) -> None:
    scale, label = _scale(gains[0][2])
    centres, margins = _estimates([gain for _, gain, _ in gains], scale)
    axes.axvline(0, color=QUIET, linewidth=1)
    axes.errorbar(centres, range(len(gains)), xerr=margins, fmt="o", color=LEAKY, capsize=3)
    axes.set_xlabel(printable(label))
    _lines(axes, [f"{leak}: {model}" for (leak, model, _), _, _ in gains])


@svg
def _folds(axes: Axes, study: StudyResult) -> None:
    metric, labels = study.metrics[0], []
    arms = [(name, arm, by) for name, model in study.models.items() for arm, by in model.fold_scores.items()]
    for line, (name, arm, by) in enumerate(arms[:MOST_LINES]):
        scores = np.array([score for seed in by[metric.name] for score in seed], float)[:200]
        axes.plot(
            scores,
            line + np.linspace(-0.15, 0.15, len(scores)),
            "o",
            color=SOUND if arm == CORRECT else LEAKY,
            alpha=0.55,
            markersize=5,
        )
        labels.append(f"{name}: {grids.arm_name(study, arm)}")
    for (floor, scores_of), dashes in zip(study.floors.items(), ("--", ":"), strict=False):
        if (guessed := scores_of[metric.name]) is not None:
            axes.axvline(guessed, color=QUIET, linestyle=dashes, label=words.FLOORS[floor])
    axes.set_xlabel(printable(f"{metric.words} of each fold"))
    _lines(axes, labels)
    axes.figure.legend(loc="outside upper center", ncols=2, fontsize=9)


@svg
def _classes(axes: Axes, study: StudyResult, leak: DescribedLeak, model: str) -> None:
    sizes = study.corpus.classes
    names = sorted(sizes, key=sizes.__getitem__, reverse=True)[:MOST_LINES]
    correct, leaky = (
        np.array([study.models[model].recall[arm][name] for name in names], float) for arm in (leak.against, leak.arm)
    )
    axes.hlines(range(len(names)), correct, leaky, color=QUIET)
    for recalls, colour, label in ((correct, SOUND, "correct"), (leaky, LEAKY, "leaky")):
        axes.plot(recalls, range(len(names)), "o", color=colour, label=label)
    axes.set_xlabel("recall")
    _lines(axes, [f"{name} ({sizes[name]:,} rows)" for name in names])
    axes.figure.legend(loc="outside upper center", ncols=2, fontsize=9)


@svg
def curve(axes: Axes, setting: str, values: list[Any], gains: Sequence[Difference], metric: Scale) -> None:
    scale, label = _scale(metric)
    centres, margins = _estimates(gains, scale)
    axes.axhline(0, color=QUIET, linewidth=1)
    places = values if all(isinstance(value, int | float) for value in values) else list(range(len(values)))
    axes.errorbar(places, centres, margins, fmt="o-", color=LEAKY, capsize=3)
    axes.set_xticks(places, [printable(str(value)) for value in values])
    axes.set(xlabel=printable(setting), ylabel=textwrap.fill(printable(label), 24))


@svg
def timeline(axes: Axes, audit: Lookahead) -> None:
    def placed(times: Sequence[Any]) -> Any:
        is_number = isinstance(times[0], int | float)
        return times if is_number else pd.to_datetime(list(map(str, times)), utc=True, format="ISO8601")

    leaks = audit.breached_columns[:MOST_LINES]
    axes.plot(placed(audit.span), [0, 0], color=QUIET, linewidth=0.5)
    cuts = audit.cuts[:: max(1, len(audit.cuts) // 400)]
    axes.plot(placed(cuts), [0] * len(cuts), "|", color=SOUND)
    for line, leak in enumerate(leaks, 1):
        axes.plot(placed([leak.first_leaky_timestamp, audit.span[1]]), [line] * 2, color=LEAKY, linewidth=6, alpha=0.4)
        axes.plot(placed([leak.cut]), [line], "v", color=LEAKY)
    axes.tick_params("x", labelrotation=30, labelsize=9)
    _lines(axes, ["cuts tested", *(leak.column_name for leak in leaks)])


def study_figures(study: StudyResult) -> Iterator[tuple[str, str, str]]:
    """Each figure's name, caption and SVG."""
    if gains := grids.gains(study, study.metrics[:1])[:MOST_LINES]:
        yield (
            "inflation",
            "What each leak adds, with its 95% interval. Right of the line, the score looked better than it is.",
            _forest(gains),
        )
    yield (
        "folds",
        "Each dot is one fold of one seed; blue is the correct arm. The lines are what guessing scores.",
        _folds(study),
    )
    if gains and study.corpus.classes:
        name, model, _ = gains[0][0]
        leak = next(leak for leak in study.leaks if leak.name == name)
        yield "classes", f"Recall by class for {model}, with and without {leak.cause}.", _classes(study, leak, model)
    for number, sweep in enumerate(sweep for sweep in study.sweeps if sweep.leak):
        metric, setting = study.metrics[0], f"{sweep.model} {sweep.setting}"
        swept = [study.models[name].inflation[str(sweep.leak)][metric.name] for name in sweep.variants]
        yield (
            f"sweep-{number + 1}",
            f"Inflation against {setting}, with 95% intervals.",
            curve(setting, sweep.values, swept, metric),
        )
    if study.lookahead:
        yield "lookahead", TIMELINE_WORDS, timeline(study.lookahead)


TIMELINE_WORDS = (
    "Each bar starts where a column is first affected by its future. The triangle is the cut that reproduces it."
)
