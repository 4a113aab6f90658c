"""leakworth measure"""

from argparse import Namespace

import pandas as pd
from pydantic import ValidationError

from leakworth.api.result import StudyResult
from leakworth.cli.inputs import column_names, listed
from leakworth.cli.outputs import require_new, show
from leakworth.data.cells import read_cells
from leakworth.data.prepare import prepare_samples
from leakworth.data.read import read_table, reading
from leakworth.data.write import write_table
from leakworth.errors import InputError
from leakworth.price.experiment import Experiment
from leakworth.render.terminal import study_text
from leakworth.settings.base import explain
from leakworth.settings.design import Design
from leakworth.settings.model import Model
from leakworth.settings.roles import Roles


def run(options: Namespace) -> int:
    if not options.target:
        raise InputError("--target is needed.")
    if options.export_folds:
        require_new(options.export_folds)
    cells = read_cells(options.table)
    with reading(options.table):
        try:
            roles = _roles(options, cells)
            design = Design(design=options.design, folds=options.folds, preprocess=listed(options.preprocess))
            models = [Model(model=name) for name in listed(options.model) or ["linear", "forest"]]
        except ValidationError as error:
            raise InputError(f"\n{explain(error)}") from None
        if options.function:
            from leakworth.lookahead.study import samples_through

            samples = samples_through(options.function, cells, roles)[0]
        else:
            samples = prepare_samples(cells, roles)
        experiment = Experiment(samples, design, options.seeds, listed(options.metric), not options.no_screen)

    if options.export_folds:
        write_table(experiment.folds(), options.export_folds)
        print(
            f"Wrote {options.export_folds}. Fit on each fold's train rows, without the columns under withhold.\n"
            "Give the test lines a column predicted, and hand them back with the same flags and --predictions."
        )
        return 0
    if options.predictions:
        predictions = read_table(options.predictions, text=["arm", *["predicted"] * samples.is_classification])
        with reading(options.predictions):
            record = experiment.score(predictions)
    else:
        record = experiment.run({model.label: model for model in models})
    record["study"] = options.table.stem
    show(StudyResult(record), study_text(record, options.verbose), options)
    return 0


def _roles(options: Namespace, cells: pd.DataFrame) -> Roles:
    # A feature function makes columns of its own, so those names are looked up in its output.
    lists = {
        role: listed(getattr(options, role)) if options.function else column_names(getattr(options, role), cells)
        for role in ("group", "time", "exclude", "suspect", "trusted", "categorical")
    }
    groups = [
        {"column": name, "pattern": None if at else options.group_pattern} for at, name in enumerate(lists["group"])
    ]
    single = {role: getattr(options, role) for role in ("target", "task", "positive", "embargo", "entity", "split")}
    incomplete = "drop" if options.drop_incomplete else "refuse"
    return Roles.model_validate(lists | single | {"group": groups, "incomplete_rows": incomplete})
