"""leakworth init"""

import json
import re
import shlex
from argparse import Namespace
from contextlib import ExitStack
from typing import Any

from leakworth.cli.guess import guess_roles
from leakworth.cli.outputs import require_new
from leakworth.cli.parser import CONFIG
from leakworth.data.cells import read_cells
from leakworth.data.image_files import is_image_source, list_images
from leakworth.data.image_tables import folder_table
from leakworth.data.read import reading, typed
from leakworth.errors import listing
from leakworth.render.markdown import printable
from leakworth.settings.roles import PART
from leakworth.settings.study import RESERVED_NAMES, Study

OFFERED = {
    "time": "visit_date",
    "group": "patient_id",
    "split": "partition",
    "exclude": ["notes"],
    "suspect": ["known_later"],
}


def run(options: Namespace) -> int:
    require_new(options.output, is_table=False)
    source = str(options.table)
    if is_image_source(options.table):
        with ExitStack() as closing, reading(source):
            table = folder_table(list(list_images(options.table, closing)))
        keys: dict[str, Any] = {"images": {"sources": [source]}, "split": PART if PART in table else None}
        warning = "Each image's subfolder is its label."
    else:
        cells = read_cells(options.table)
        with reading(source):
            table = typed(cells, lenient=True)
            keys = {"table": source} | guess_roles(table)
        warning = "Check the guesses." if keys.pop("is_sure") else "Check the target: it is only the last column."
    keys = {key: value for key, value in keys.items() if value}

    name = re.sub(r"[^A-Za-z0-9_-]+", "_", options.table.absolute().name.partition(".")[0]).strip("_-") or "study"
    lines = [
        f"# {warning} Paths start at the folder that you run in.",
        f"# Columns: {printable(listing(table.columns, 60))}",
        "studies:",
        f"  {_yaml(name + '_study' * (name in RESERVED_NAMES))}:",
        *(_line(key, value) for key, value in keys.items()),
        *(_line(key, value, "# ") for key, value in OFFERED.items() if key not in keys and "table" in keys),
        _line("models", ["linear", "forest"]),
        _line("seeds", [0, 1, 2]),
    ]
    options.output.write_text("\n".join(lines) + "\n", encoding="utf-8")
    guesses = "".join(
        f"\n  {key}: {_yaml(keys.get(key, 'none found'))}" for key in ("target", "group", "time") if "table" in keys
    )
    command = "leakworth run" + ("" if str(options.output) == CONFIG else f" {shlex.quote(str(options.output))}")
    print(f"Wrote {options.output}. {warning}{guesses}\nThen type: {command}")
    return 0


def _yaml(value: Any) -> str:
    return printable(json.dumps(value, ensure_ascii=False))  # JSON is YAML, and quotes any name safely


def _line(key: str, value: Any, prefix: str = "") -> str:
    return f"    {prefix}{key}: {_yaml(value)}  # {Study.model_fields[key].description}"
