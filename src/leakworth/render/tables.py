"""The study results that make up tables.md. The docs' tables come from the same functions."""

from statistics import fmean, stdev

from leakworth.errors import listing
from leakworth.render.leakage import OVERLAP_HEADER, corpus, group_names, heading, overlap_cells, title
from leakworth.render.markdown import document, escape, table
from leakworth.store import Record

METRIC_WORDS = {"accuracy": "accuracy", "balanced_accuracy": "balanced accuracy", "f1_macro": "macro F1"}
FLOOR_WORDS = {"commonest": "always the commonest class", "proportional": "guess in proportion"}
DESIGN_WORDS = {
    "paired": "Both arms predict every row, out of fold. The interval covers the sampling of groups and the seeds.",
    "holdout": (
        "The arms do not share test rows, so part of the difference is the test sets. The interval is "
        "Student's t over seeds, and does not cover the sampling of groups."
    ),
}


def tables_page(studies: list[Record]) -> str:
    verdicts = "\n".join(f"- {verdict(study)}" for study in studies)
    return document("# What the leakage is worth", verdicts, *map(section, studies)) + "\n"


def section(study: Record) -> str:
    return document(
        heading(study),
        corpus(study),
        "### Splits",
        splits(study),
        "### Scores",
        scores(study),
        inflation(study),
        limits(study),
        "### Recall by class",
        recall(study),
        "### Provenance",
        provenance(study),
    )


def verdict(study: Record) -> str:
    """One sentence, on the study's first metric."""
    opening, metric = f"**{title(study)}**:", study["metrics"][0]
    if "leaky" not in study["overlap"]:
        levels = study["corpus"]["levels"]
        reason = f"no two rows share a {group_names(study)}" if levels else "the study names no `group`"
        return f"{opening} nothing was priced, because {reason}; that does not show that it is free of leaks."
    parts = []
    for name, model in study["models"].items():
        gain = model["inflation"][metric]
        parts.append(f"by {_points(gain['estimate'])} points for {escape(name)} ({_interval_words(gain)})")
    change = f"splitting by row instead of by {group_names(study)} changes {METRIC_WORDS[metric]}"
    return f"{opening} {change} {' and '.join(parts)}."


def splits(study: Record) -> str:
    seeds = listing(study["seeds"], 10)
    rows = [[_arm(study, arm), str(len(folds)), *overlap_cells(folds)] for arm, folds in study["overlap"].items()]
    if not study["corpus"]["levels"]:
        rows = [[*row[:-1], "not checked"] for row in rows]
    return document(
        f"Design: {study['design']}. Seeds: {seeds}.",
        table(["arm", "folds audited", *OVERLAP_HEADER], rows),
    )


def scores(study: Record) -> str:
    def cells(by_metric: Record) -> list[str]:
        return [_mean_and_sd(by_metric[metric]) for metric in study["metrics"]]

    rows = [
        [escape(name), _arm(study, arm), *cells(by_metric)]
        for name, model in study["models"].items()
        for arm, by_metric in model["scores"].items()
    ]
    for floor, by_metric in study["floors"].items():
        rows.append([FLOOR_WORDS[floor], "floor", *(f"{fmean(by_metric[name]):.3f}" for name in study["metrics"])])
    header = ["model", "arm", *(METRIC_WORDS[metric] for metric in study["metrics"])]
    return document("Mean ± SD over seeds." if len(study["seeds"]) > 1 else "", table(header, rows))


def inflation(study: Record) -> str:
    rows = [
        [
            escape(name),
            METRIC_WORDS[metric],
            _points(gain["estimate"]),
            " to ".join(map(_points, gain["interval"])) if gain["interval"] else "none",
            f"{sum(difference > 1e-12 for difference in gain['by_seed'])} of {len(gain['by_seed'])}",
            _reading(gain),
        ]
        for name, model in study["models"].items()
        for metric, gain in model["inflation"].items()
    ]
    header = ["model", "metric", "leaky minus correct, points", "95% interval", "seeds above zero", "reading"]
    return document(table(header, rows), DESIGN_WORDS[study["design"]]) if rows else ""


def limits(study: Record) -> str:
    notes = ["Only repeated groups were checked and priced."]
    if confined := study["corpus"]["confined_classes"]:
        notes.append(
            f"One group holds all of class {escape(listing(confined))}, so the correct arm never trains on it "
            "when it is tested."
        )
    return " ".join(notes)


def recall(study: Record) -> str:
    columns = {
        f"{escape(name)}, {arm}": by_class
        for name, model in study["models"].items()
        for arm, by_class in model["recall"].items()
    }
    rows = [
        [
            escape(name),
            f"{count:,}",
            *("not tested" if by[name] is None else f"{by[name]:.3f}" for by in columns.values()),
        ]
        for name, count in study["corpus"]["classes"].items()
    ]
    return table(["class", "rows", *columns], rows)


def provenance(study: Record) -> str:
    rows = []
    for name, model in study["models"].items():
        fits = model["fits"]
        size = fits["image_size"]
        seen = [f"{size} x {size} pixels"] * bool(size) + fits["columns"]
        settings = [f"{key}={value}" for key, value in fits["params"].items()]
        rows.append(
            [
                escape(f"{name} ({', '.join(settings)})" if settings else name),
                escape(listing(seen, 200)),
                f"{fits['parameters']:,}" if fits["parameters"] else "not fixed",
                f"{fits['fits']:,}",
                f"{fits['seconds']:,.1f}",
                escape(" and ".join(fits["processors"])),
            ]
        )
    withheld = [f"{name} ({reason})" for name, reason in study["corpus"]["withheld"].items()]
    sources = [
        [escape(source["name"]), source["sha256"], ", ".join(source["pinned"]) or "not pinned"]
        for source in study["sources"]
    ]
    return document(
        table(["model", "features", "parameters", "fits", "CPU seconds", "on"], rows),
        f"Withheld from the models: {escape(listing(withheld, 200))}." if withheld else "",
        table(["file", "SHA-256", "verified against"], sources) if sources else "",
        f"Machine: {escape('; '.join(study['machines']))}. Versions: {escape(', '.join(study['versions']))}.",
    )


def _arm(study: Record, arm: str) -> str:
    by_group = arm == "correct" and study["corpus"]["levels"]
    return f"{arm} (by {group_names(study) if by_group else 'row'})"


def _mean_and_sd(values: list[float]) -> str:
    return f"{fmean(values):.3f}" + (f" ± {stdev(values):.3f}" if len(values) > 1 else "")


def _points(share: float) -> str:
    return f"{100 * share:+z.2f}"


def _reading(gain: Record) -> str:
    if gain["interval"] is None:
        return "one seed gives no interval"
    low, high = gain["interval"]
    return "above zero" if low > 0 else "below zero" if high < 0 else "crosses zero"


def _interval_words(gain: Record) -> str:
    if gain["interval"] is None:
        return _reading(gain)
    low, high = map(_points, gain["interval"])
    return f"95% interval {low} to {high}, {_reading(gain)}"
