"""leakworth split"""

from argparse import Namespace
from collections import Counter
from contextlib import ExitStack
from pathlib import Path

import numpy as np

from leakworth.cli.inputs import load_dataset
from leakworth.cli.outputs import require_new
from leakworth.data.cells import read_cells
from leakworth.data.columns import find_column
from leakworth.data.image_files import Found, find_images, is_image_source, list_images
from leakworth.data.image_tables import folder_table
from leakworth.data.parts import find_split_column
from leakworth.data.read import reading
from leakworth.data.write import write_table
from leakworth.errors import InputError
from leakworth.plan.repair import UNUSED, repaired_split
from leakworth.settings.roles import LABEL


def run(options: Namespace) -> int:
    output = options.output or options.table.absolute().with_name(
        f"{options.table.absolute().name.partition('.')[0]}-split.csv"
    )
    output = output.relative_to(Path.cwd()) if output.is_relative_to(Path.cwd()) else output
    require_new(output)
    held = {"validation": options.validation_size, "test": options.test_size}
    shares = {"train": 1 - sum(filter(None, held.values()))} | {part: share for part, share in held.items() if share}
    if shares["train"] <= 0:
        raise InputError("The test and validation sizes leave no rows to train on.")

    is_images = is_image_source(options.table)
    with ExitStack() as closing:
        files: list[Found] = []
        if is_images:
            listed = list(list_images(options.table, closing))
            with reading(options.table):
                files, cells = list(listed), folder_table(listed)
            options.target = options.target or (LABEL if cells[LABEL].notna().any() else None)
        else:
            cells = read_cells(options.table)
        with reading(options.table):
            old = find_split_column(cells)
            if options.column in cells and options.column != old:
                raise InputError(f"there is already a column {options.column!r}. Name the new one with --column.")
            if bool(options.images) != bool(options.image_column):
                raise InputError("--images and --image-column go together.")
            if options.images:
                names = cells[find_column(options.image_column, cells.columns)].astype("str").fillna("")
                files = find_images(names, options.images, closing)
            # Rows with different images are no copies, however alike their other columns are.
            data = load_dataset(cells, options, unseen=cells.columns if files else [old or ""])
            parts = repaired_split(data, shares, options.seed, _image_groups(files) if files else None)
    write_table(cells.assign(**{options.column: parts}), output)

    sizes = Counter(parts.tolist())
    print(f"Wrote {output}, with {'a new' if options.column == old else 'the'} split in column {options.column}:")
    for part in filter(sizes.get, [*shares, UNUSED]):
        print(f"  {part}: {sizes[part]:,} rows ({sizes[part] / len(parts):.1%})")
    if sizes[UNUSED]:
        print("Unused rows are inside the embargo, or have a relative in a later part.")
    return 0


def _image_groups(files: list[Found]) -> np.ndarray:
    from leakworth.relations.images.clusters import cluster_pairs
    from leakworth.relations.images.find import match_images

    return cluster_pairs(match_images(files), len(files))
