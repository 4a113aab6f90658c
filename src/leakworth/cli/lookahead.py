"""leakworth lookahead"""

from argparse import Namespace

from leakworth.api.reports import AuditReport
from leakworth.cli.flags import items, pairs
from leakworth.cli.outputs import show
from leakworth.data.cells import read_cells
from leakworth.data.functions import load_function
from leakworth.data.text import find_column
from leakworth.errors import reading
from leakworth.lookahead.audit import Examiner
from leakworth.lookahead.study import function_input
from leakworth.lookahead.zones import zone_of


def run(options: Namespace) -> int:
    function, cells = load_function(options.function), read_cells(options.table, options.header, [options.time])
    with reading(options.table):
        time = find_column(options.time, cells.columns)
        delays = {
            find_column(name, cells.columns): delay for name, delay in pairs(options.known_after, "--known-after")
        }
        audit = Examiner(
            options.mode,
            options.seed,
            options.delta_threshold,
            ignore_columns=items(options.ignore),
            cuts=int(options.cuts) if options.cuts.isdecimal() else options.cuts,
            known_after=delays,
            entity_col=[find_column(name, cells.columns) for name in items(options.entity, cells.columns)],
        )
        frame = function_input(cells, time)
        if options.polars:
            frame = load_function("polars:from_pandas")(frame)
        found = audit.examine(frame, time, function)[0]
    report = AuditReport.extending(found.told(options.function, str(options.table), zone_of(cells[time])))
    show(report, repr(report), options)
    return 0 if report.passed else 1
