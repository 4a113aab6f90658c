"""leakworth run"""

import os
import sys
from argparse import Namespace
from pathlib import Path
from typing import NoReturn

from leakworth.cli.parser import CONFIG
from leakworth.errors import InputError
from leakworth.settings.config_files import read_config

PACKAGE = Path(__file__).parent.parent
WORKFLOW = PACKAGE / "workflow" if (PACKAGE / "workflow" / "Snakefile").exists() else PACKAGE.parent.parent


def run(options: Namespace) -> int:
    arguments, configs = [], []
    for argument in options.arguments:
        if argument.endswith((".yaml", ".yml")):
            configs.append(_shipped(argument.removeprefix("--configfile=")))
        elif argument not in ("--configfile", "--configfiles"):
            arguments.append(_shipped(argument) if argument.startswith("profiles/") else argument)
    configs = configs or [CONFIG] * Path(CONFIG).exists()
    for config in configs:
        try:
            read_config(config)
        except InputError as error:  # Snakemake would exit 1, which here means a digest mismatch
            print(f"leakworth run: {error}", file=sys.stderr)
            return error.exit_code
    return _snakemake([*arguments, *(["--configfile", *configs] if configs else [])])


def _shipped(path: str) -> str:
    """A config or profile of the package, where the user has none of that name."""
    return str(WORKFLOW / path) if not Path(path).exists() and (WORKFLOW / path).exists() else path


def _snakemake(arguments: list[str]) -> NoReturn:
    # The last value of a flag counts, so the user's own --cores wins.
    command = ["-m", "snakemake", "--snakefile", str(WORKFLOW / "Snakefile"), "--cores", "all", *arguments]
    os.execv(sys.executable, [sys.executable, *command])
