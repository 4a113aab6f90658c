"""screen.parquet"""

from pathlib import Path

import pandas as pd

from leakworth.data.table import Table
from leakworth.plan.questions import Question
from leakworth.plan.screen import Screen
from leakworth.relations.ids import shared_ids
from leakworth.relations.relation import joined
from leakworth.stages.stored.files import read_frame, write_frame
from leakworth.stages.stored.relations import from_columns, to_columns


def save_screen(screen: Screen, table: Table, path: Path) -> None:
    columns = {"row": table.row_numbers, "unit": screen.units}
    relations = []
    for at, relation in enumerate(screen.relations[len(table.levels) :]):  # the table has the ids
        columns |= to_columns(relation, column := f"relation {at}")
        about = {key: getattr(relation, key) for key in ("name", "kind", "is_serial", "is_guess", "by_chance")}
        relations.append(about | {"column": column})
    columns |= to_columns(screen.recovered, "recovered") if screen.recovered else {}
    columns |= {f"question {at}": each.codes for at, each in enumerate(screen.questions) if each.codes is not None}
    questions = [{key: value for key, value in vars(each).items() if key != "codes"} for each in screen.questions]
    about = {"suspects": screen.suspects, "relations": relations, "fold_share": screen.fold_share}
    write_frame(path, pd.DataFrame(columns), **about, questions=questions, has_searched=screen.has_searched)


def load_screen(path: Path, table: Table) -> Screen:
    frame, about = read_frame(path)
    # Format 1 has no units, and names each column for the copies whose codes it holds.
    described = about.get(
        "relations", [{"column": name, "name": name} for name in frame if name not in ("row", "recovered")]
    )
    relations = [*shared_ids(table), *(from_columns(frame, **each) for each in described)]
    units = frame["unit"].to_numpy() if "relations" in about else joined(relations, len(table)).codes
    recovered = from_columns(frame, "recovered", "matched images") if "recovered" in frame else None
    codes = {name: column.to_numpy() for name, column in frame.items()}
    questions = [
        Question(**each, codes=codes.get(f"question {at}")) for at, each in enumerate(about.get("questions", []))
    ]
    return Screen(
        relations,
        about["suspects"],
        units,
        recovered,
        about.get("fold_share", 1),
        questions,
        about.get("has_searched", True),
    )
