"""Score the predictions of one or more seeds, and measure what each leak is worth."""

from pathlib import Path

from leakworth.checks.images import Matches
from leakworth.fit.train import Training
from leakworth.lookahead.report import Lookahead
from leakworth.plan.audit import PlanAudit
from leakworth.price.compare import Comparer
from leakworth.price.defaults import default_metrics
from leakworth.price.results import Heading, SourceFile
from leakworth.price.scorers import resolve_metrics
from leakworth.price.study import price_study
from leakworth.settings.study import StudySettings
from leakworth.stages.fetch import Receipt
from leakworth.stages.script import run_stage
from leakworth.stages.stored.files import read_json, read_optional, write_json
from leakworth.stages.stored.plan import load_plan
from leakworth.stages.stored.predictions import load_predictions
from leakworth.stages.stored.screen import load_screen
from leakworth.stages.stored.table import load_table


def main(
    samples: Path,
    screen: Path,
    sources: list[Path],
    matches: list[Path],
    lookahead: list[Path],
    splits: list[Path],
    audits: list[Path],
    predictions: list[Path],
    records: list[Path],
    heading: Heading,
    settings: StudySettings,
    output: Path,
) -> None:
    table, plans = load_table(samples), list(map(load_plan, splits))
    made, screened = load_predictions(predictions, table, plans), load_screen(screen, table)
    metrics = resolve_metrics(settings.metrics, table) or default_metrics(table, screened, plans, made)
    result = price_study(
        Comparer(table, screened, plans, metrics),
        made,
        [read_json(path, PlanAudit) for path in audits],
        [read_json(path, Training) for path in records],
        settings.sweeps,
        read_optional(matches, Matches),
        read_optional(lookahead, Lookahead),
    )
    receipts = [read_json(path, Receipt) for path in sources]
    files = [SourceFile.of(receipt.source, receipt.sha256) for receipt in receipts]
    write_json(output, result.model_copy(update=dict(heading) | {"sources": files}))


if __name__ == "__main__":
    run_stage(main)
