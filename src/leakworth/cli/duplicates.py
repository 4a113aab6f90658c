"""leakworth duplicates"""

from argparse import Namespace
from contextlib import ExitStack
from dataclasses import replace

from leakworth.checks.findings import Report
from leakworth.checks.images import CHECK, annotate, pair_findings
from leakworth.cli.outputs import require_new, show
from leakworth.data.image_files import list_images
from leakworth.data.image_tables import folder_table
from leakworth.data.read import reading
from leakworth.data.write import write_table
from leakworth.errors import listing
from leakworth.relations.images.clusters import cluster_pairs
from leakworth.relations.images.find import match_images
from leakworth.render.audit import to_text
from leakworth.settings.roles import IMAGE, LABEL, PART


def run(options: Namespace) -> int:
    for path in filter(None, (options.output, options.groups)):
        require_new(path)
    with ExitStack() as closing, reading(listing(options.sources)):
        files = [file for source in options.sources for file in list_images(source, closing)]
        table = folder_table(files)
        pairs = match_images(files)
    if options.output:
        write_table(annotate(pairs, table).drop(columns=["a", "b"]), options.output)
    if options.groups:
        write_table(table.assign(group=cluster_pairs(pairs, len(table))), options.groups)

    findings = pair_findings(pairs, table[IMAGE], None, table[LABEL], table.get(PART))
    findings = [replace(finding, rows=[]) for finding in findings]  # a folder has no rows to point at
    skipped = {} if PART in table else {"split": "there are no train and test folders"}
    origin = f"{len(files):,} images in {listing(options.sources)}." + " Use --output to list every pair." * (
        not options.output
    )
    report = Report(findings, {"origin": origin, "checks_run": [CHECK], "skipped_checks": skipped})
    show(report, to_text(report, options.verbose), options)
    return 0 if report.passed else 1
