"""Everything that is known about one study, as the record that all tables and pages are rendered from."""

from collections.abc import Sequence
from dataclasses import asdict

import numpy as np

from leakworth.checks.findings import Finding, Report
from leakworth.data.table import Samples
from leakworth.errors import listing
from leakworth.lookahead.report import AuditReport
from leakworth.plan.plan import CORRECT
from leakworth.price.compare import Comparer, Seeds
from leakworth.price.corpus import describe_corpus
from leakworth.price.provenance import describe_fits, describe_software
from leakworth.stages.files import FORMAT, Record

CALIBRATED_GROUPS, FEWEST_EVEN_GROUPS = 20, 15
MOST_DRIFT = 0.5


def study_record(
    comparer: Comparer, predictions: dict[str, Seeds], audits: Sequence[Record], jobs: list[Record]
) -> Record:
    samples, plan = comparer.samples, comparer.plans[0]
    models = {name: comparer.compare(seeds) for name, seeds in predictions.items()}
    for name, model in models.items():
        own = [job for job in jobs if job["model"] == name]
        model["fits"] = describe_fits(own) if own else None
    return {
        "format": FORMAT,
        "study": "study",
        "description": "",
        "generated": False,
        "design": plan.design,
        "seeds": [plan.seed for plan in comparer.plans],
        "metrics": [
            {"name": metric.name, "words": metric.words, "in_points": metric.in_points, "sign": metric.sign}
            for metric in comparer.metrics
        ],
        "corpus": describe_corpus(samples),
        "arms": {name: arm.words for name, arm in plan.arms.items()},
        "leaks": [asdict(leak) for leak in plan.leaks],
        "overlap": {arm: [fold for audit in audits for fold in audit["overlap"][arm]] for arm in plan.arms},
        "report": audits[0].get("report"),
        "left_open": audits[0].get("left_open", []),
        "cautions": _cautions(samples, comparer),
        "models": models,
        "floors": comparer.floors(),
        "sweeps": [],
        "matches": None,
        "lookahead": None,
        "sources": [],
        **describe_software(jobs),
    }


def _cautions(samples: Samples, comparer: Comparer) -> list[str]:
    """Reasons to read the numbers with care."""
    sizes, cautions = np.bincount(comparer.units), []
    if len(sizes) < CALIBRATED_GROUPS:
        cautions.append(
            f"There are only {len(sizes)} separate groups; the interval is calibrated from {CALIBRATED_GROUPS}."
        )
    if sizes.max() > max(0.3, 2 / len(sizes)) * len(samples):
        cautions.append(
            f"One group holds {sizes.max() / len(samples):.0%} of the rows, so the folds are uneven and the result "
            "is largely about that group."
        )
    elif len(sizes) >= CALIBRATED_GROUPS and (worth := len(samples) ** 2 / (sizes @ sizes)) < FEWEST_EVEN_GROUPS:
        cautions.append(f"The groups are so uneven that they count as about {worth:.0f}. The interval may be narrow.")
    if samples.classes:
        holders = np.bincount(np.unique(comparer.units * len(samples.classes) + samples.truth) % len(samples.classes))
        if lone := [name for name, count in zip(samples.classes, holders, strict=True) if count == 1]:
            cautions.append(f"One group holds all of class {listing(lone)}, so the correct arm cannot learn it.")
        elif holders.min() < 5:
            rarest = samples.classes[holders.argmin()]
            cautions.append(f"Only {holders.min()} groups hold class {rarest}, which is too few for a sure interval.")
        if any(np.ptp(samples.truth[fold.train]) == 0 for fold in comparer.plans[0].arms[CORRECT].folds):
            cautions.append("A fold of the correct arm has one class to train on, so it predicts that class.")
    if comparer.drift > MOST_DRIFT:
        cautions.append("The target drifts so slowly that few stretches are independent. The interval may be narrow.")
    if len(comparer.plans) == 1 and comparer.design != "holdout":
        cautions.append(
            "With one seed, the interval cannot see chance that moves a whole fit. That matters for networks."
        )
    return cautions


def with_evidence(record: Record, matches: Record | None, lookahead: Record | None) -> Record:
    """The record with what the image and look-ahead stages found, their findings joining the others."""
    report = Report.from_dict(record["report"])
    findings, ran = list(report.findings), list(report.metadata["checks_run"])
    if matches:
        findings, ran = findings + [Finding.from_dict(item) for item in matches["findings"]], [*ran, "image_duplicates"]
    if lookahead:
        findings, ran = findings + AuditReport.from_dict(lookahead).to_findings(), [*ran, "lookahead"]
    merged = Report(findings, report.metadata | {"checks_run": ran}).to_dict()
    return record | {"report": merged, "matches": matches, "lookahead": lookahead}


def sweep_record(comparer: Comparer, predictions: dict[str, Seeds], sweep: Record) -> Record:
    """A sweep, with each variant's inflation set against the first's, for the first leak that they all have."""
    first, *others = (predictions[name] for name in sweep["variants"])
    leak = next((leak for leak in comparer.plans[0].leaks if leak.arm != leak.against and leak.arm in first[0]), None)
    if leak is None:
        return sweep | {"leak": None, "contrasts": []}
    contrasts = [comparer.contrast(leak, comparer.metrics[0], other, first) for other in others]
    return sweep | {"leak": leak.name, "contrasts": [None, *contrasts]}
