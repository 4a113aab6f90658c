"""What the user did not name: groups, subjects, dates and pairs. Each finding gives the flag that settles it."""

import shlex
from dataclasses import replace

import numpy as np

from leakworth.checks.findings import Finding, Severity
from leakworth.checks.related import FEW_COPIES, check_relation
from leakworth.checks.sides import Sides
from leakworth.data.folds import Fold
from leakworth.data.matrix import pick
from leakworth.data.table import Table
from leakworth.errors import CheckSkippedError, listing
from leakworth.relations import subjects
from leakworth.relations.dates import timelines
from leakworth.relations.likely import Candidate, group_candidates
from leakworth.relations.relation import Relation
from leakworth.relations.space import NEIGHBOURS, others_near
from leakworth.relations.swapped import find_swaps

SHUFFLED = 0.2  # of the test rows lie right beside a training row in time; in blocks, only those at the ends do
MIXED = 0.6  # of as many test rows as a random split would leave nearest to a training row
FIXED = 0.9  # a group whose target is tied this closely leaves nothing to forecast
FORECAST = "Nothing, if the model will forecast for the same ones. Otherwise: "


def check_swaps(table: Table, fold: Fold) -> list[Finding]:
    findings, train = [], Sides(table, fold).train
    for columns, codes in table.once(find_swaps):
        pair = f"a pair that {train} has too, in a table that lists pairs with {' and '.join(columns)} swapped"
        claims = [f"is {pair}", f"are {pair}"]
        advice = "Keep both orders of a pair on one side, as `leakworth split` does."
        found = check_relation(table, fold, Relation("", "duplicates", codes), "swapped_pairs", claims, advice)
        findings += [replace(finding, columns=columns) for finding in found]
    return findings


def check_groups(table: Table, fold: Fold) -> list[Finding]:
    candidates = table.once(group_candidates)
    if not candidates and not table.has_matrix:
        raise CheckSkippedError("there are no feature columns")
    return [_group(table, fold, candidate) for candidate in candidates]


def _group(table: Table, fold: Fold, candidate: Candidate) -> Finding:
    leaked, partners = Relation("", "groups", candidate.codes).crossing(fold)
    signs = {
        "its name says so": candidate.is_named,
        "each value's rows are numbered anew": candidate.kind == "series",
        "it is a passage of text": candidate.kind == "text",
        "rows that share it have like targets": candidate.target.reaches(0),
        f"it fixes {listing(candidate.traits)}": bool(candidate.traits),
        "rows that share it have like features": candidate.features.reaches(0) and not candidate.traits,
    }
    evidence = "; ".join(sign for sign, holds in signs.items() if holds) or "it looks like an id"
    sides = Sides(table, fold)
    summary = (
        f"{sides.share(leaked, 'shares', 'share')} {candidate.name} with {sides.train} rows. "
        f"It has {candidate.codes.max() + 1:,} values and {'acts as' if candidate.is_strong else 'may be'} "
        f"the id of a group: {evidence}."
    )
    column = shlex.quote(candidate.columns[0])
    flags = f"--group {column}" + (f" --group-pattern {shlex.quote(candidate.pattern)}" if candidate.pattern else "")
    advice = f"Split by it, with `{flags}`. If the model will meet the same values in use, say `--trusted {column}`."
    is_leak = candidate.is_strong and len(leaked) >= max(1, FEW_COPIES * len(fold.test))
    if is_leak and candidate.target.share < FIXED and _is_forecast(table, fold):
        is_leak, advice = False, FORECAST + advice
    finding = Finding("possible_group", Severity.WARNING if is_leak else Severity.INFO, summary, advice)
    example = sides.first_pair(leaked, partners)
    ties = {"target_tie": round(candidate.target.share, 3), "feature_tie": round(candidate.features.share, 3)}
    return replace(finding, columns=candidate.columns).at(table, leaked, example, test_rows=len(fold.test), **ties)


def check_subjects(table: Table, fold: Fold) -> list[Finding]:
    """A split by the true subjects may divide recovered ones, but leaves few test rows nearest to a training row."""
    if not (recovery := table.once(subjects.recover)):
        return []
    leaked, partners = Relation("", "groups", recovery.codes).crossing(fold)
    if not len(leaked):
        return []
    reading, rows, sides = recovery.reading, np.concatenate(fold), Sides(table, fold)
    nearest = others_near(recovery.points, pick(fold.test, subjects.MOST_QUERIES), rows, 1)[1]
    is_leak = np.isin(nearest, fold.train).mean() > MIXED * len(fold.train) / len(rows)
    summary = (
        f"The rows fall into about {recovery.codes.max() + 1:,} tight sets that act as subjects. They are recovered, "
        f"not known. {sides.share(leaked, 'shares its set', 'share theirs')} with {sides.train} rows. "
        f"A row's nearest neighbour has a skill of {reading.near:.2f}, "
        f"and the 15th to {NEIGHBOURS}th have {reading.far:.2f}."
    )
    advice = "Give the true ids with `--group`. Without them, `leakworth split` keeps the recovered sets whole."
    severity = Severity.WARNING if is_leak and not _is_forecast(table, fold) else Severity.INFO
    counts = {"near": reading.near, "far": reading.far, "gap_without_subjects": float(recovery.smooth_gap)}
    finding, example = Finding("hidden_subjects", severity, summary, advice), sides.first_pair(leaked, partners)
    return [finding.at(table, leaked, example, test_rows=len(fold.test), **{k: round(v, 3) for k, v in counts.items()})]


def check_dates(table: Table, fold: Fold) -> list[Finding]:
    if table.time or not table.once(timelines):
        raise CheckSkippedError("the times were given" if table.time else "no column holds enough dates")
    if _is_forecast(table, fold):
        return []
    findings, sides = [], Sides(table, fold)
    for timeline in table.once(timelines):
        if len(rows := timeline.interleaved(fold)) >= SHUFFLED * len(fold.test):
            name, column = timeline.column, shlex.quote(timeline.column)
            beside = f"{sides.share(rows, 'lies', 'lie')} right beside a {sides.train} row in time"
            summary = f"The split shuffles {name}: {beside}."
            summary += " The target lingers along it, so that row tells on them." * timeline.lingers
            advice = (
                f"If the model will predict later rows, split with `--time {column}`. "
                f"If not, say `--trusted {column}`; and drop the date if it is not known at the time of prediction."
            )
            severity = Severity.WARNING if timeline.lingers else Severity.INFO
            finding = Finding("possible_time", severity, summary, advice, columns=[name])
            findings.append(finding.at(table, rows, test_rows=len(fold.test), target_tie=round(timeline.tie.share, 3)))
    return findings


def _is_forecast(table: Table, fold: Fold) -> bool:
    return any(timeline.is_forecast(fold) for timeline in table.once(timelines))
