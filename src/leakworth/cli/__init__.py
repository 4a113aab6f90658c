"""The command line. Each command's module is imported only when it runs, so that --help is quick."""

import importlib
import sys
from collections.abc import Sequence

from leakworth.cli.parser import build_parser
from leakworth.errors import LeakworthError

USAGE_ERROR = 2


def main(argv: Sequence[str] | None = None) -> int:
    options = build_parser().parse_args(argv)
    try:
        return importlib.import_module(f"leakworth.cli.{options.command}").run(options)
    except (LeakworthError, OSError) as error:
        print(f"leakworth {options.command}: {error}", file=sys.stderr)
        return USAGE_ERROR
    except KeyboardInterrupt:
        return 130
