"""Functions that a config names, as `package.module:function` or `file.py:function`."""

import importlib
import re
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

from leakworth.errors import InputError
from leakworth.settings.base import REFERENCE


def locate(reference: str) -> tuple[Path, str]:
    """The folder to import from, and the module's name."""
    module = reference.rpartition(":")[0]
    return (Path(module).parent, Path(module).stem) if module.endswith(".py") else (Path(), module)


def load_function(reference: str | Callable[..., Any]) -> Callable[..., Any]:
    if callable(reference):
        return reference
    if not re.match(REFERENCE, reference):
        raise InputError(f"{reference!r} does not name a function. Write it as file.py:function.")
    folder, module = locate(reference)
    if str(folder.resolve()) not in sys.path:
        sys.path.insert(0, str(folder.resolve()))
    try:
        return getattr(importlib.import_module(module), reference.rpartition(":")[2])
    except Exception as error:  # importing runs the user's own code
        raise InputError(f"Could not load {reference}: {type(error).__name__}: {error}.") from None
