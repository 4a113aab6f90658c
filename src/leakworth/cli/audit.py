"""leakworth audit"""

from argparse import Namespace

import numpy as np

from leakworth.api.reports import Report
from leakworth.checks.audit import audit_folds
from leakworth.checks.findings import Severity
from leakworth.cli.flags import study_from
from leakworth.cli.inputs import named_relations, read_study
from leakworth.cli.outputs import show
from leakworth.data.folds import Fold
from leakworth.data.load import with_embeddings
from leakworth.data.parts import TRAIN_VS_TEST
from leakworth.data.prepare import make_table
from leakworth.data.sides import read_sides
from leakworth.data.table import Table
from leakworth.data.text import find_column
from leakworth.errors import InputError, listing, reading
from leakworth.plan.dealing import deal_groups
from leakworth.plan.repair import cut_in_order
from leakworth.render.audit import to_text
from leakworth.settings.study import StudySettings

Split = tuple[dict[str, Fold], str]  # the folds by name, and where they came from


def run(options: Namespace) -> int:
    table, study, (folds, origin) = _two_files(options) if options.test else _one_file(options)
    audit = audit_folds(table, folds, named_relations(table, study), Severity.of(options.fail_on))
    report = Report.extending(audit.told(origin))
    show(report, to_text(report, options.verbose), options)
    return 0 if report.passed else 1


def _two_files(options: Namespace) -> tuple[Table, StudySettings, Split]:
    if "split" in options or options.split_on_group or options.split_on_time:
        raise InputError("two files are a split already, so the --split flags do not apply.")
    given, training_rows, lone = read_sides([options.table, options.test], study_from(options))
    study = study_from(options, given.cells.columns)
    targets = [find_column(name, given.cells.columns, or_else="") for name in study.targets]
    # A column on one side only would make every pair of rows differ.
    lone = [name for name in lone if name not in targets]
    given = with_embeddings(given, study.embeddings and study.embeddings.path)
    table = make_table(given, study.model_copy(update={"exclude": [*study.exclude, *lone]}))
    if lone:
        table.notes["columns"] = f"left out {listing(lone)}, which only one file has"
    fold = Fold(np.arange(training_rows), np.arange(training_rows, len(table)))
    return table, study, ({TRAIN_VS_TEST: fold}, f"Training rows from {options.table}, test rows from {options.test}.")


def _one_file(options: Namespace) -> tuple[Table, StudySettings, Split]:
    given, study = read_study(options)
    table = make_table(given, study)
    with reading(given.origin):
        if table.split and not (options.split_on_group or options.split_on_time):
            return table, study, (table.own_folds, f"The split in column {table.split} of {options.table}.")
        return table, study, _held_out(table, options)


def _held_out(table: Table, options: Namespace) -> Split:
    shares = np.array([1 - options.test_size, options.test_size])
    if options.split_on_time:
        if not table.time:
            raise InputError("--split-on-time needs --time.")
        dealt, how = cut_in_order(table, shares), "the latest rows"
    else:
        if options.split_on_group and not table.groups:
            raise InputError("--split-on-group needs --group.")
        units = table.units if options.split_on_group else np.arange(len(table))
        dealt = deal_groups(table.strata, units, 2, np.random.default_rng(options.seed), shares)
        how = f"random {'groups' if options.split_on_group else 'rows'} (seed {options.seed})"
    origin = f"No split was given, so leakworth split {options.table} itself, holding out {how}."
    return {TRAIN_VS_TEST: Fold(np.flatnonzero(dealt == 0), np.flatnonzero(dealt == 1))}, origin
