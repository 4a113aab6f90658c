"""leakworth lookahead"""

from argparse import Namespace

from leakworth.cli.inputs import column_names, listed
from leakworth.cli.outputs import show
from leakworth.data.cells import read_cells
from leakworth.data.columns import find_column
from leakworth.data.functions import load_function
from leakworth.data.read import reading
from leakworth.errors import InputError
from leakworth.lookahead.audit import TemporalAudit
from leakworth.lookahead.files import function_input


def run(options: Namespace) -> int:
    function, cells = load_function(options.function), read_cells(options.table)
    if any("=" not in text for text in options.known_after):
        raise InputError("--known-after takes COLUMN=DELAY.")
    with reading(options.table):
        delays = {
            find_column(name, cells.columns): delay
            for name, _, delay in (text.rpartition("=") for text in options.known_after)
        }
        audit = TemporalAudit(
            options.mode,
            options.seed,
            options.delta_threshold,
            ignore_columns=listed(options.ignore),
            cuts=int(options.cuts) if options.cuts.isdecimal() else options.cuts,
            known_after=delays,
            entity_col=column_names(options.entity, cells),
        )
        frame = function_input(cells, options.time)
        if options.polars:
            frame = load_function("polars:from_pandas")(frame)
        report = audit.examine(frame, find_column(options.time, cells.columns), function)[0]
    show(report, report.to_text(), options)
    return 0 if report.passed else 1
