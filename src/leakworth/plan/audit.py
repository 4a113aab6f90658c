"""Audit every fold of every arm before anything is trained."""

from dataclasses import replace

from leakworth.checks.audit import audit_fold
from leakworth.checks.findings import Report
from leakworth.data.dataset import Dataset
from leakworth.data.table import Samples
from leakworth.errors import InputError, listing
from leakworth.plan.plan import BY_ROW, CORRECT, UNTOUCHED, Plan
from leakworth.plan.screen import Screen
from leakworth.price.corpus import count_overlap, leaked_rows
from leakworth.stages.files import Record

SHOWN_ROWS = 100


def count_overlaps(samples: Samples, screen: Screen, plan: Plan) -> Record:
    """Each fold's leaked test rows, by arm. Raise if an arm that should be sound is not."""
    levels = [*samples.levels.values(), *screen.copies.values()]
    for name, arm in plan.arms.items():
        for number, fold in enumerate(arm.folds if arm.is_sound else []):
            place = f"fold {number} of the {name} arm, seed {plan.seed}"
            remedy = "Nothing is trained on this split. Delete the split file and run again; report it if it recurs."
            if len(leaked := leaked_rows(levels, fold)):
                rows = f"{len(leaked):,} test rows (row {listing(samples.table.index[leaked])})"
                raise InputError(f"Group overlap in {place}: {rows} have a relative in training.\n{remedy}")
            if len(samples.safely_before(*fold)) < len(fold.train):
                raise InputError(f"Training rows are not safely before the test rows in {place}.\n{remedy}")
    return {name: [count_overlap(levels, fold) for fold in arm.folds] for name, arm in plan.arms.items()}


def audit_plan(samples: Samples, data: Dataset, screen: Screen, plan: Plan, thorough: bool = True) -> Record:
    """The overlap counts, the report on the split that a user would have used, and what the correct arm leaves open.

    Unless it is `thorough`, the other checks run on the first fold of those two arms only.
    """
    overlap = count_overlaps(samples, screen, plan)
    usual = next(name for name in (UNTOUCHED, "shuffled", BY_ROW, CORRECT) if name in plan.arms)
    done: dict[int, list[Report]] = {}  # arms that differ in their inputs alone share their folds
    reports = {}
    for name in plan.arms if thorough else {usual, CORRECT}:
        folds = plan.arms[name].folds
        key = hash(tuple(side.tobytes() for fold in folds for side in fold))
        if key not in done:
            done[key] = [audit_fold(data, fold) for fold in (folds if thorough else folds[:1])]
        reports[name] = done[key]

    closed = {*plan.arms[CORRECT].inputs.hidden, *samples.trusted}
    left_open = {
        finding.check: finding.summary
        for report in reversed(reports[CORRECT])
        for finding in report.findings
        if finding.check != "split" and not closed & set(finding.columns)
        if finding in report.failures or (finding.check == "possible_group" and finding.rows)
    }
    shown = reports[usual][0]
    findings = [replace(finding, rows=finding.rows[:SHOWN_ROWS]) for finding in shown.findings]
    origin = f"The checks on the first fold of seed {plan.seed}, split {plan.arms[usual].words}."
    if usual == UNTOUCHED:
        origin = "The checks on your own split."
    return {
        "overlap": overlap,
        "failed_checks": {
            name: [sorted({finding.check for finding in report.failures}) for report in folds]
            for name, folds in reports.items()
        },
        "report": Report(findings, {"origin": origin} | shown.metadata).to_dict(),
        "left_open": list(left_open.values()),
    }
