"""The corpus, and how many test rows leak."""

from statistics import fmean

from leakworth.render.markdown import document, escape, table
from leakworth.store import Record


def leakage_page(studies: list[Record]) -> str:
    sections = [document(heading(study), corpus(study), holdouts(study)) for study in studies]
    return document("# How much leaks", *sections) + "\n"


def heading(study: Record) -> str:
    return document(f"## {title(study)}", escape(study["description"]))


def title(study: Record) -> str:
    return escape(study["study"]) + (" (generated data)" if study["generated"] else "")


def group_names(study: Record) -> str:
    return " and ".join(escape(level["name"]) for level in study["corpus"]["levels"])


def corpus(study: Record) -> str:
    facts = study["corpus"]
    rows, classes = facts["rows"], facts["classes"]
    largest = max(classes, key=classes.get)
    lines = [
        ("rows", f"{rows:,}"),
        (f"classes of {escape(facts['target'])}", f"{len(classes):,}"),
        ("largest class", f"{escape(largest)}, {classes[largest] / rows:.1%}"),
    ]
    if facts["dropped_rows"]:
        lines.append(("incomplete rows left out", f"{facts['dropped_rows']:,}"))
    for level in facts["levels"]:
        repeated, held = level["repeated"], level["rows_in_repeated"]
        lines += [
            (f"groups by {escape(level['name'])}", f"{level['groups']:,}"),
            ("groups with more than one row", f"{repeated:,} ({repeated / level['groups']:.1%})"),
            ("rows in those groups", f"{held:,} ({held / rows:.1%})"),
            ("most rows in one group", f"{level['largest']:,}"),
        ]
        if level["respelt"]:
            lines.append(("ids kept with another that differs only in spelling", f"{level['respelt']:,}"))
    return table(["corpus", ""], lines)


def holdouts(study: Record) -> str:
    if not study["corpus"]["levels"]:
        return "The study names no `group`, so overlap was not checked."
    splits = study["holdouts"]
    names = {"row": "by row", "group": f"by {group_names(study)}"}
    rows = []
    for kind, folds in splits.items():
        first = folds[0]
        rows.append([names[kind], *overlap_cells(folds), f"{first['leaked']:,} of {first['test']:,}"])
    return document(
        "A test row is leaked when a training row shares its group. "
        f"Holding out {study['test_share']:.0%}, over seeds 0 to {len(splits.get('row', [])) - 1}:",
        table(["split", *OVERLAP_HEADER, "leaked at seed 0"], rows),
        "" if "group" in splits else "There are too few groups to hold out that share of them.",
    )


OVERLAP_HEADER = ["training rows", "test rows", "test rows leaked (range)"]


def overlap_cells(folds: list[Record]) -> list[str]:
    shares = [fold["leaked"] / fold["test"] for fold in folds]
    sizes = [f"{fmean(fold[side] for fold in folds):,.0f}" for side in ("train", "test")]
    return [*sizes, f"{fmean(shares):.1%} ({100 * min(shares):.1f} to {100 * max(shares):.1f})"]
