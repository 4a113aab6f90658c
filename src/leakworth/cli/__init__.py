"""The command line. Each command's module is imported only when it runs, so that --help is quick."""

import importlib
import sys
from argparse import Namespace
from collections.abc import Sequence

from leakworth.cli.parser import build_parser
from leakworth.errors import InconclusiveAuditError, LeakworthError

USAGE_ERROR = 2


def main(argv: Sequence[str] | None = None) -> int:
    arguments = list(sys.argv[1:] if argv is None else argv)
    if arguments[:1] == ["run"] and arguments[1:] not in (["-h"], ["--help"]):
        options = Namespace(command="run", arguments=arguments[1:])
    else:
        options = build_parser(next(iter(arguments), None)).parse_args(arguments)
    try:
        return importlib.import_module(f"leakworth.cli.{options.command}").run(options)
    except (LeakworthError, OSError) as error:
        print(f"leakworth {options.command}: {error}", file=sys.stderr)
        return error.exit_code if isinstance(error, InconclusiveAuditError) else USAGE_ERROR
    except KeyboardInterrupt:
        return 130
