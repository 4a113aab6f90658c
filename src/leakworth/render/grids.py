"""A study's tables as plain cells, which Markdown, HTML and CSV all share."""

from statistics import fmean
from typing import NamedTuple

from leakworth.errors import listing
from leakworth.plan.audit import Overlap
from leakworth.plan.plan import BY_ROW, CORRECT, MATCHED_LEAKY, RELATION_KINDS
from leakworth.price.results import Gain, Leakage, Scale, StudyResult
from leakworth.price.standing import Standing
from leakworth.render import words
from leakworth.simulate.results import DoseResponse

OVERLAP_HEADER = ["training rows", "test rows", "test rows leaked (range)"]
MOST_LISTED = 200


class Grid(NamedTuple):
    header: list[str]
    rows: list[list[str]]
    keys: int = 1  # how many of the first columns name a row


def corpus(study: StudyResult | Leakage) -> Grid:
    facts = study.corpus
    rows, classes = facts.rows, facts.classes
    lines = [["rows", f"{rows:,}"]]
    if classes:
        largest = max(classes, key=classes.__getitem__)
        lines += [
            [f"classes of {facts.target}", f"{len(classes):,}"],
            ["largest class", f"{largest}, {classes[largest] / rows:.1%}"],
        ]
    else:
        lines.append(["quantity predicted", facts.target])
    if facts.dropped_rows:
        lines.append(["incomplete rows left out", f"{facts.dropped_rows:,}"])
    for level in facts.levels:
        repeated, held = level.repeated, level.rows_in_repeated
        lines += [
            [f"groups by {level.name}", f"{level.groups:,}"],
            ["groups with more than one row", f"{repeated:,} ({repeated / level.groups:.1%})"],
            ["rows in those groups", f"{held:,} ({held / rows:.1%})"],
            ["most rows in one group", f"{level.largest:,}"],
        ]
        if level.respelt:
            lines.append(["ids kept with another that differs only in spelling", f"{level.respelt:,}"])
    return Grid(["corpus", "value"], lines)


def overlap_cells(folds: list[Overlap]) -> list[str]:
    shares = [fold.leaked / fold.test for fold in folds]
    sizes = [f"{fmean(side):,.0f}" for side in ([fold.train for fold in folds], [fold.test for fold in folds])]
    return [*sizes, f"{fmean(shares):.1%} ({100 * min(shares):.1f} to {100 * max(shares):.1f})"]


def arm_name(study: StudyResult, arm: str) -> str:
    return (
        f"{arm} ({study.arms[arm]})"
        if arm in (CORRECT, BY_ROW)
        else study.arms[arm] + " (matched pair)" * (arm == MATCHED_LEAKY)
    )


def splits(study: StudyResult) -> Grid:
    rows = [[arm_name(study, arm), str(len(folds)), *overlap_cells(folds)] for arm, folds in study.overlap.items()]
    if not any(leak.kind in RELATION_KINDS for leak in study.leaks):
        rows = [[*row[:-1], "unknown: no relatives were named or found"] for row in rows]
    return Grid(["arm", "folds audited", *OVERLAP_HEADER], rows)


def _score_cell(study: StudyResult, model: str, arm: str, metric: Scale) -> str:
    one = Standing(study, model, metric)
    if study.design == "holdout":  # as such results are published
        return words.mean_and_sd(one.score(arm), study.models[model].scores[arm][metric.name])
    return words.arm_score(one, arm, "")


def _score_title(study: StudyResult, metric: Scale) -> str:
    """A result that was stored before scores had intervals has none."""
    if study.design == "holdout":
        return metric.words + " (mean ± SD over seeds)" * (len(study.seeds) > 1)
    has_one = any(Standing(study, name, metric).interval(arm) for name in study.models for arm in study.arms)
    return metric.words + " (95% interval)" * has_one


def scores(study: StudyResult, is_narrow: bool = False) -> Grid:
    """A narrow one has the first metric's interval alone."""
    full = study.metrics[:1] if is_narrow else study.metrics
    names = [metric.name for metric in study.metrics]
    rows = [
        [
            name,
            arm_name(study, arm),
            *(_score_cell(study, name, arm, metric) for metric in full),
            *(words.arm_score(Standing(study, name, metric), arm) for metric in study.metrics[len(full) :]),
            words.score(model.fold_sd[arm][names[0]], model.score(arm, names[0])),
        ]
        for name, model in study.models.items()
        for arm in model.scores
    ]
    rows += [
        [words.FLOORS[floor], "floor", *(words.score(by[name]) for name in names), ""]
        for floor, by in study.floors.items()
    ]
    titles = [_score_title(study, metric) if metric in full else metric.words for metric in study.metrics]
    return Grid(["model", "arm", *titles, "fold-to-fold SD"], rows, keys=2)


def gains(study: StudyResult, metrics: list[Scale]) -> list[tuple[list[str], Gain, Scale]]:
    return [
        (
            [leak.name, name, metric.words + ", points" * metric.in_points],
            model.inflation[leak.name][metric.name],
            metric,
        )
        for leak in study.ranked
        for name, model in study.models.items()
        for metric in metrics
        if leak.name in model.inflation and leak.is_priced
    ]


def inflation(study: StudyResult) -> Grid:
    rows = [
        [
            *keys,
            words.difference(gain.estimate, metric),
            words.interval(gain.interval, metric),
            f"{sum((seed or 0) > 1e-12 for seed in gain.by_seed)} of {len(gain.by_seed)}",
            words.reading(gain),
        ]
        for keys, gain, metric in gains(study, study.metrics)
    ]
    return Grid(["leak", "model", "metric", "inflation", "95% interval", "seeds above zero", "reading"], rows, keys=3)


def signs(study: StudyResult) -> Grid:
    """Where the gain falls, and whether the leaky folds agree too well."""
    rows = [
        [
            *keys,
            *("" if part is None else words.difference(part, metric) for part in (gain.leaked_gain, gain.other_gain)),
            "" if gain.stability_ratio is None else f"{gain.stability_ratio:.1f}",
        ]
        for keys, gain, metric in gains(study, study.metrics[:1])
    ]
    header = ["leak", "model", "metric", "gain on leaked rows", "gain on the rest", "fold SD, correct over leaky"]
    return Grid(header, [row for row in rows if any(row[3:])], keys=3)


def recall(study: StudyResult) -> Grid:
    columns = {f"{name}, {arm}": by for name, model in study.models.items() for arm, by in model.recall.items()}
    rows = [
        [name, f"{count:,}", *("not tested" if by[name] is None else f"{by[name]:.3f}" for by in columns.values())]
        for name, count in study.corpus.classes.items()
    ]
    return Grid(["class", "rows", *columns], rows)


def models(study: StudyResult) -> Grid:
    rows = []
    for name, model in study.models.items():
        if fits := model.fits:
            settings = ", ".join(f"{key}={value}" for key, value in fits.params.items())
            features = listing(fits.sees, MOST_LISTED) or "the matrix as given"
            about = "; ".join(filter(None, [fits.words, settings]))
            rows.append(
                [
                    f"{name} ({about})" if about else name,
                    ". ".join(filter(None, [features, words.sentence_case(fits.encoding)])),
                    f"{fits.parameters:,}" if fits.parameters else "not fixed",
                    f"{fits.fits:,}",
                    f"{fits.seconds:,.1f}",
                    " and ".join(fits.processors),
                ]
            )
    return Grid(["model", "features", "parameters", "fits", "seconds", "on"], rows)


def sources(study: StudyResult) -> Grid:
    rows = [[each.name, each.sha256, ", ".join(each.pinned) or "not pinned"] for each in study.sources]
    return Grid(["file", "SHA-256", "verified against"], rows)


def provenance_lines(study: StudyResult) -> list[str]:
    withheld = [f"{name} ({reason})" for name, reason in study.corpus.withheld.items()]
    withheld += [f"{leak.name} (suspect; given to its own arm only)" for leak in study.leaks if leak.kind == "column"]
    kinds = [f"{name} ({kind})" for name, kind in study.corpus.kinds.items() if name not in study.corpus.withheld]
    positive = [] if study.corpus.positive is None else [study.corpus.positive]
    lists = {
        "Withheld from the models": withheld,
        "Read as something other than numbers": kinds,
        "The positive class": positive,
    }
    lines = [f"{title}: {listing(items, MOST_LISTED)}." for title, items in lists.items() if items]
    return lines + (
        [f"Machine: {'; '.join(study.machines)}. Versions: {', '.join(study.versions)}."] if study.machines else []
    )


def sweeps(study: StudyResult) -> Grid:
    metric, rows = study.metrics[0], []
    for sweep in study.sweeps:
        if sweep.leak is None:
            continue
        for value, name, contrast in zip(sweep.values, sweep.variants, sweep.contrasts, strict=True):
            model = study.models[name]
            gain = model.inflation[sweep.leak][metric.name]
            figures = [
                f"{words.difference(each.estimate, metric)} ({words.interval(each.interval, metric)})" if each else ""
                for each in (gain, contrast)
            ]
            correct = words.score(model.score(CORRECT, metric.name))
            rows.append(
                [
                    f"{sweep.model} {sweep.setting}",
                    str(value),
                    correct,
                    *figures,
                    words.reading(contrast) if contrast else "",
                ]
            )
    header = [
        "setting",
        "value",
        f"correct {metric.words}",
        "inflation (95% interval)",
        "less the first value's",
        "that difference",
    ]
    return Grid(header, rows, keys=2)


def matches(study: StudyResult) -> Grid:
    found = study.matches
    if not found:
        return Grid([], [])
    rows = [["pairs", f"{found.pairs:,}"], ["groups of two or more", f"{found.groups:,}"]]
    if ids := found.ids:
        rows += [
            ["pairs that share an id", f"{ids.id_pairs:,}"],
            ["of those, matched", f"{ids.found:,} ({ids.found / max(ids.id_pairs, 1):.1%})"],
            ["matched pairs that share an id", f"{ids.found / max(found.pairs, 1):.1%}"],
            ["matched pairs that the ids miss", f"{ids.beyond_ids:,}"],
        ]
    return Grid(["algorithm-matched images", "count"], rows)


def missed_pairs(study: StudyResult) -> Grid:
    """No person has confirmed these."""
    missed = study.matches.missed if study.matches else []
    return Grid(["image", "its id", "matched image", "its id ", "score"], missed)


def dose_response(doses: DoseResponse) -> Grid:
    rows = [
        [
            f"{dose['signature']:g}",
            words.score(dose["correct"]),
            words.score(dose["leaky"]),
            words.difference(dose["estimate"], words.BALANCED_ACCURACY),
            words.interval(dose["interval"], words.BALANCED_ACCURACY),
            f"{dose['stability_ratio']:.1f}",
        ]
        for dose in doses["doses"]
    ]
    return Grid(["group signature", "correct", "leaky", "inflation, points", "95% interval", "SD ratio"], rows)
