"""leakworth measure"""

from argparse import Namespace

from leakworth.api.inflation import StudyPages
from leakworth.cli.inputs import read_study
from leakworth.cli.outputs import print_notes, require_new, show
from leakworth.data.read import read_table
from leakworth.data.write import write_table
from leakworth.errors import reading
from leakworth.plan.elsewhere import fold_lines
from leakworth.price.experiment import Experiment
from leakworth.render.terminal import study_text


def run(options: Namespace) -> int:
    if options.export_folds:
        require_new(options.export_folds)
    given, study = read_study(options)
    for model in study.models:
        model.require_extra()
    experiment = Experiment(given, study)
    if options.export_folds:
        write_table(fold_lines(experiment.table, experiment.plans), options.export_folds)
        print(
            f"Wrote {options.export_folds}. Fit on each fold's train rows, without the columns under withhold.\n"
            "Give the test lines a column predicted, and hand them back with the same flags and --predictions."
        )
        print_notes(given.notes)
        return 0
    if options.predictions:
        predictions = read_table(
            options.predictions, text=["arm", *["predicted"] * experiment.table.is_classification], header=True
        )
        with reading(options.predictions):
            result = experiment.score(predictions)
    else:
        result = experiment.run()
    result = result.model_copy(update={"study": options.table.stem})
    show(StudyPages(result), study_text(result, options.verbose), options)
    return 0
