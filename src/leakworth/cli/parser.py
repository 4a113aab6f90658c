"""Every command's flags."""

import argparse
from importlib import metadata
from pathlib import Path
from typing import Any


def build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="leakworth", description="Find data leakage in an evaluation, and measure what each leak is worth."
    )
    parser.add_argument("--version", action="version", version=f"leakworth {metadata.version('leakworth')}")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    for add in (_demo, _audit, _split):
        summary = (add.__doc__ or "").partition("\n")[0]
        add(commands.add_parser(add.__name__[1:], help=summary, description=add.__doc__, allow_abbrev=False))
    return parser


def _demo(command: argparse.ArgumentParser) -> None:
    """Plant each kind of leak in generated data, and show the check that finds it."""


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
    command.add_argument("table", type=Path)
    command.add_argument(
        "-o", "--output", type=Path, help="a new .csv, .tsv or .parquet file (default: TABLE-split.csv)"
    )
    _roles(command)
    _holdout(command)
    command.add_argument("--validation-size", type=_share, metavar="SHARE", help="add a validation part")
    command.add_argument("--column", default="split", help="the name of the new column (default: split)")


def _roles(command: argparse.ArgumentParser) -> None:
    columns = command.add_argument_group("columns")
    many: dict[str, Any] = {"action": "append", "default": [], "metavar": "COLUMN"}
    columns.add_argument("--target", metavar="COLUMN", help="what is predicted")
    columns.add_argument("--task", choices=["auto", "classification", "regression"], default="auto")
    columns.add_argument("--group", **many, help="the entity that rows share; repeat it for nested levels")
    columns.add_argument("--group-pattern", metavar="REGEX", help="cut the first group's id out of its column")
    columns.add_argument("--time", **many, help="repeat it for year, month, ...; @row is the order of the rows")
    columns.add_argument("--embargo", metavar="SPAN", help="the gap needed before the test rows, such as '7 days'")
    columns.add_argument("--entity", metavar="COLUMN", help="time must be in order within each of these only")
    columns.add_argument("--exclude", **many, help="a column that the model does not see")
    columns.add_argument("--categorical", **many, help="a column whose numbers are codes")
    columns.add_argument("--embeddings", type=Path, metavar="NPY", help="one vector per row, to find near copies by")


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
