"""leakworth duplicates"""

from argparse import Namespace
from dataclasses import replace

from leakworth.api.reports import Report
from leakworth.checks.images import CHECK, differing, pair_findings, preview_pairs
from leakworth.cli.outputs import require_new, show
from leakworth.data.image_files import open_files
from leakworth.data.image_tables import folder_table
from leakworth.data.write import write_table
from leakworth.errors import counted, listing, reading
from leakworth.relations.images.clusters import cluster_pairs
from leakworth.relations.images.find import annotate, match_images
from leakworth.render.audit import to_text
from leakworth.render.html import duplicates_page
from leakworth.settings.sources import IMAGE, LABEL, PART

SHOWN = 48  # pairs on a page


def run(options: Namespace) -> int:
    for path in filter(None, (options.output, options.groups)):
        require_new(path)
    with open_files(options.sources) as (files, others), reading(listing(options.sources)):
        table = folder_table(files)
        pairs = match_images(files)
        crossing = differing(pairs, table[PART]) if PART in table else pairs[:0]
        shown = crossing if len(crossing) else pairs
        previews = preview_pairs(shown, files, table[IMAGE], SHOWN) if options.format == "html" else []
    if options.output:
        write_table(annotate(pairs, table), options.output)
    if options.groups:
        write_table(table.assign(group=cluster_pairs(pairs, len(table))), options.groups)

    findings = pair_findings(pairs, table[IMAGE], None, table[LABEL], table.get(PART))
    findings = [replace(finding, rows=[]) for finding in findings]  # a folder has no rows to point at
    skipped = {} if PART in table else {"split": "there are no train and test folders"}
    origin = f"{counted(len(files), 'image')} in {listing(options.sources)}."
    if others:
        origin += f" {len(others):,} not read, as hidden or no image: {listing(others)}."
    if not options.output:
        origin += " Use `--output` to list every pair."
    report = Report(findings=findings, metadata={"origin": origin, "checks_run": [CHECK], "skipped_checks": skipped})
    if options.format == "html":
        print(duplicates_page(report, previews, len(shown), len(crossing) > 0))
    else:
        show(report, to_text(report, options.verbose), options)
    return 0 if report.passed else 1
