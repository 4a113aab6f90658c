"""leakworth split"""

from argparse import Namespace
from collections import Counter

from leakworth.cli.inputs import load_dataset
from leakworth.errors import InputError
from leakworth.repair import UNUSED, repaired_split
from leakworth.tables.cells import read_cells
from leakworth.tables.parts import find_split_column
from leakworth.tables.read import reading
from leakworth.tables.write import write_table


def run(options: Namespace) -> int:
    output = options.output or options.table.with_name(f"{options.table.name.partition('.')[0]}-split.csv")
    if output.exists():
        raise InputError(f"{output} exists, and is never overwritten. Choose another name with --output.")
    held = {"validation": options.validation_size, "test": options.test_size}
    shares = {"train": 1 - sum(filter(None, held.values()))} | {part: share for part, share in held.items() if share}
    if shares["train"] <= 0:
        raise InputError("The test and validation sizes leave no rows to train on.")

    cells = read_cells(options.table)
    with reading(options.table):
        old = find_split_column(cells)
        if options.column in cells and options.column != old:
            raise InputError(f"there is already a column {options.column!r}. Name the new one with --column.")
        parts = repaired_split(load_dataset(cells, options, unseen=[old or ""]), shares, options.seed)
    write_table(cells.assign(**{options.column: parts}), output)

    sizes = Counter(parts.tolist())
    print(f"Wrote {output}, with {'a new' if options.column == old else 'the'} split in column {options.column}:")
    for part in filter(sizes.get, [*shares, UNUSED]):
        print(f"  {part}: {sizes[part]:,} rows ({sizes[part] / len(parts):.1%})")
    if sizes[UNUSED]:
        print("Unused rows are inside the embargo, or have a relative in a later part.")
    return 0
