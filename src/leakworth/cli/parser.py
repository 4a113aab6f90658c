"""Every command's flags."""

import argparse
from importlib import metadata
from pathlib import Path
from typing import Any

CONFIG = "leakworth.yaml"
MANY: dict[str, Any] = {"action": "append", "default": []}
COLUMNS: dict[str, Any] = MANY | {"metavar": "COLUMN"}


def build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="leakworth", description="Find data leakage in an evaluation, and measure what each leak is worth."
    )
    parser.add_argument("--version", action="version", version=f"leakworth {metadata.version('leakworth')}")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    for add in (_demo, _audit, _measure, _lookahead, _duplicates, _split, _init, _run):
        summary = (add.__doc__ or "").partition("\n")[0]
        add(commands.add_parser(add.__name__[1:], help=summary, description=add.__doc__, allow_abbrev=False))
    return parser


def _demo(command: argparse.ArgumentParser) -> None:
    """Plant each kind of leak in generated data, and show the check that finds it."""
    command.add_argument("--files", action="store_true", help="write the example files into this folder instead")


def _audit(command: argparse.ArgumentParser) -> None:
    """Check a split for leakage, without training a model.

    Exits 0 if the audit passes, 1 if it fails, and 2 if the input cannot be used.
    """
    command.add_argument("table", type=Path, help="the table, or the training rows if a test file follows")
    command.add_argument("test", type=Path, nargs="?", help="the test rows")
    _roles(command)
    how = command.add_argument_group("the split; by default a random fifth of the rows is held out")
    choice = how.add_mutually_exclusive_group()
    choice.add_argument("--split", metavar="COLUMN", help="the column that says train, validation or test, or the fold")
    choice.add_argument("--split-on-group", action="store_true", help="hold out whole groups")
    choice.add_argument("--split-on-time", action="store_true", help="hold out the latest rows")
    _holdout(how)
    command.add_argument("--fail-on", type=str.lower, choices=["info", "warning", "critical"], default="warning")
    _output(command)


def _split(command: argparse.ArgumentParser) -> None:
    """Write the table with a split that keeps groups and duplicates whole.

    The split is stratified by the target or, with --time, ordered in time.
    """
    command.add_argument("table", type=Path, help="a table, or a folder or zip of images in class subfolders")
    command.add_argument(
        "-o", "--output", type=Path, help="a new .csv, .tsv or .parquet file (default: TABLE-split.csv)"
    )
    _roles(command)
    _holdout(command)
    command.add_argument("--validation-size", type=_share, metavar="SHARE", help="add a validation part")
    command.add_argument("--images", type=Path, action="append", default=[], help="a folder or zip; copies stay whole")
    command.add_argument("--image-column", metavar="COLUMN", help="the column that names each row's image")
    command.add_argument("--column", default="split", help="the name of the new column (default: split)")


def _measure(command: argparse.ArgumentParser) -> None:
    """Train with and without each leak, and say what it is worth.

    Exits 0 when it has measured, whatever it found, and 2 if the input cannot be used.
    """
    command.add_argument("table", type=Path)
    _roles(command, embeddings=False)
    leaks = command.add_argument_group("further leaks")
    leaks.add_argument("--split", metavar="COLUMN", help="your own train/test split")
    leaks.add_argument("--suspect", **COLUMNS, help="a column that may leak")
    leaks.add_argument("--trusted", **COLUMNS, help="a column to keep although it looks like a leak")
    leaks.add_argument(
        "--preprocess", **MANY, metavar="STEP", help="scale, impute, select, target_encode or oversample"
    )
    leaks.add_argument("--function", metavar="FILE.py:NAME", help="a feature function, whose look-ahead is priced")
    leaks.add_argument("--no-screen", action="store_true", help="do not look for copies and leaking columns")
    how = command.add_argument_group("training")
    how.add_argument("--model", **MANY, help="linear, forest, nearest or an import path (default: linear and forest)")
    how.add_argument("--metric", **MANY, help="a scikit-learn scorer's name, recall@fpr=0.01, or FILE.py:NAME")
    how.add_argument("--positive", metavar="CLASS", help="the class that precision, recall and AUC are about")
    how.add_argument("--design", choices=["paired", "holdout", "kfold"], default="paired")
    how.add_argument("--folds", type=int, default=5)
    how.add_argument("--seeds", type=_seed, nargs="+", default=[0, 1, 2], metavar="SEED")
    how.add_argument("--drop-incomplete", action="store_true", help="leave out rows with no target, group or time")
    elsewhere = how.add_mutually_exclusive_group()
    elsewhere.add_argument("--export-folds", type=Path, metavar="FILE", help="write the folds, to train elsewhere")
    elsewhere.add_argument("--predictions", type=Path, metavar="FILE", help="score the predictions made on those folds")
    _output(command)


def _lookahead(command: argparse.ArgumentParser) -> None:
    """Find features that read the future.

    Exits 0 for a pass, 1 for a leak, 2 if the input cannot be used, and 3 if the test is inconclusive.
    """
    command.add_argument("table", type=Path)
    command.add_argument("--function", required=True, metavar="FILE.py:NAME", help="takes the table, returns features")
    command.add_argument("--time", required=True, metavar="COLUMN")
    command.add_argument("--entity", **COLUMNS, help="names each series of a panel")
    command.add_argument("--ignore", **COLUMNS, help="a label, which may look ahead")
    command.add_argument("--known-after", **MANY, metavar="COLUMN=DELAY", help="as in close='1 h'")
    command.add_argument("--mode", choices=["truncate", "noise", "sign_flip", "nullify"], default="truncate")
    command.add_argument("--cuts", default="auto", help="auto, all or a number")
    command.add_argument("--delta-threshold", type=float, metavar="SIZE", help="changes this small do not count")
    command.add_argument("--seed", type=_seed, default=42)
    command.add_argument("--polars", action="store_true", help="give the function a Polars frame")
    _output(command)


def _duplicates(command: argparse.ArgumentParser) -> None:
    """Find copies of images, and repeat photographs of one subject.

    Exits 1 if matches cross train and test folders or, without such folders, if there are any; else 0.
    """
    command.add_argument("sources", type=Path, nargs="+", metavar="FOLDER_OR_ZIP")
    command.add_argument("-o", "--output", type=Path, help="write every pair to a new .csv, .tsv or .parquet file")
    command.add_argument("--groups", type=Path, metavar="FILE", help="write each image's group to a new file")
    _output(command)


def _init(command: argparse.ArgumentParser) -> None:
    """Write a commented config for a table or a folder of images, with guesses for its columns."""
    command.add_argument("table", type=Path)
    command.add_argument("-o", "--output", type=Path, default=Path(CONFIG), help=f"default: {CONFIG}")


def _run(command: argparse.ArgumentParser) -> None:
    """Run the workflow on leakworth.yaml, or on the examples if there is none.

    A .yaml argument names another config. All other arguments go to Snakemake: targets, -c4, --dry-run, ...
    """


def _roles(command: argparse.ArgumentParser, embeddings: bool = True) -> None:
    columns = command.add_argument_group("columns")
    columns.add_argument("--target", metavar="COLUMN", help="what is predicted")
    columns.add_argument("--task", choices=["auto", "classification", "regression"], default="auto")
    columns.add_argument("--group", **COLUMNS, help="the entity that rows share; repeat it for nested levels")
    columns.add_argument("--group-pattern", metavar="REGEX", help="cut the first group's id out of its column")
    columns.add_argument("--time", **COLUMNS, help="repeat it for year, month, ...; @row is the order of the rows")
    columns.add_argument("--embargo", metavar="SPAN", help="the gap needed before the test rows, such as '7 days'")
    columns.add_argument("--entity", metavar="COLUMN", help="time must be in order within each of these only")
    columns.add_argument("--exclude", **COLUMNS, help="a column that the model does not see")
    columns.add_argument("--categorical", **COLUMNS, help="a column whose numbers are codes")
    if embeddings:
        columns.add_argument(
            "--embeddings", type=Path, metavar="NPY", help="one vector per row, to find near copies by"
        )


def _holdout(command: Any) -> None:
    command.add_argument("--test-size", type=_share, default=0.2, metavar="SHARE", help="of the rows (default: 0.2)")
    command.add_argument("--seed", type=_seed, default=0)


def _output(command: argparse.ArgumentParser) -> None:
    command.add_argument("--format", choices=["text", "markdown", "json", "html"], default="text")
    command.add_argument("-v", "--verbose", action="store_true")


def _share(text: str) -> float:
    if not 0 < float(text) < 1:
        raise argparse.ArgumentTypeError(f"{text} is not between 0 and 1")
    return float(text)


def _seed(text: str) -> int:
    if not text.isdecimal():
        raise argparse.ArgumentTypeError(f"{text} is not a whole number from 0")
    return int(text)
