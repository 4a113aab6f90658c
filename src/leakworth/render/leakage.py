"""leakage.md: the corpus, and how many test rows leak."""

from leakworth.price.results import Heading, Leakage
from leakworth.render import grids, words
from leakworth.render.grids import OVERLAP_HEADER, Grid, overlap_cells
from leakworth.render.markdown import document, escape, table


def leakage_page(studies: list[Leakage]) -> str:
    sections = [document(heading(study), table(grids.corpus(study)), holdouts(study)) for study in studies]
    return document("# How much leaks", *sections) + "\n"


def heading(study: Heading) -> str:
    return document(f"## {escape(words.title(study))}", escape(study.description))


def holdouts(study: Leakage) -> str:
    if not study.corpus.levels:
        return "The study names no `group`, so overlap was not checked."
    splits = study.holdouts
    names = {"row": "by row", "group": f"by {' and '.join(level.name for level in study.corpus.levels)}"}
    every = {names[kind]: folds for kind, folds in splits.items()}
    every |= {f"your split, {name}": [fold] for name, fold in study.own_split.items()}
    rows = [[name, *overlap_cells(folds), f"{folds[0].leaked:,} of {folds[0].test:,}"] for name, folds in every.items()]
    return document(
        "A test row is leaked when a training row shares its group. "
        f"Holding out {study.test_share:.0%}, over seeds 0 to {len(splits.get('row', [])) - 1}:",
        table(Grid(["split", *OVERLAP_HEADER, "leaked in the first"], rows)),
        "" if "group" in splits else "There are too few groups to hold out that share of them.",
    )
