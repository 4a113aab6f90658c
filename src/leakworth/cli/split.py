"""leakworth split"""

from argparse import Namespace
from collections import Counter
from pathlib import Path

from leakworth.cli.inputs import named_relations, read_study
from leakworth.cli.outputs import require_new
from leakworth.data.parts import UNUSED
from leakworth.data.prepare import make_table
from leakworth.data.write import write_table
from leakworth.errors import InputError, reading
from leakworth.plan.repair import repaired_split
from leakworth.relations.ids import shared_ids
from leakworth.relations.search import found_relations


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

    given, study = read_study(options)
    table = make_table(given, study)
    with reading(given.origin):
        if options.column in given.cells and options.column != table.split:
            raise InputError(f"there is already a column {options.column!r}. Name the new one with --column.")
        relations = [*shared_ids(table), *found_relations(table), *named_relations(table, study)]
        parts = repaired_split(table, relations, shares, options.seed)
    write_table(given.cells.assign(**{options.column: parts}), output)

    sizes = Counter(parts.tolist())
    print(
        f"Wrote {output}, with {'a new' if options.column == table.split else 'the'} split in column {options.column}:"
    )
    for part in filter(sizes.get, [*shares, UNUSED]):
        print(f"  {part}: {sizes[part]:,} rows ({sizes[part] / len(parts):.1%})")
    if sizes[UNUSED]:
        print("Unused rows are inside the embargo, or have a relative in a later part.")
    return 0
