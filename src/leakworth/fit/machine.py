"""The hardware and software that a result came from."""

import os
import platform
import re
from functools import cache
from importlib import metadata
from pathlib import Path

from leakworth.errors import counted


@cache
def cpu_info() -> str:
    return file.read_text() if (file := Path("/proc/cpuinfo")).exists() else ""


def describe_machine() -> str:
    model = re.search(r"model name\s*: (.+)", cpu_info())
    processor = model[1] if model else platform.processor()
    return f"{processor}, {counted(os.cpu_count() or 1, 'core')}, {platform.system()} {platform.machine()}".lstrip(", ")


@cache
def versions(*libraries: str) -> dict[str, str]:
    names = ["leakworth", "snakemake", "numpy", "pandas", "scipy", "pillow", *libraries]
    return {"Python": platform.python_version()} | {name: metadata.version(name) for name in names}
