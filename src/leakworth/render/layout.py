"""Tables that fit a page. Widths are in digits, CSS's `ch`, so that they hold for any font."""

import re
from typing import NamedTuple

from leakworth.render.grids import Grid

PAGE, PHONE = 96, 38  # what style.css leaves for a table: on A4 or its narrowest wide screen, and at 360 pixels
GAP = 2
LONGEST_WORD = 14  # a longer one may be broken
LONG_CELL = 26  # on a card, it takes a whole line
MOST_UNFOLDED = 24  # rows


class Part(NamedTuple):
    """Some of a grid's columns, and the least width of each."""

    columns: list[int]
    widths: list[int]

    @property
    def needs_cards(self) -> bool:
        """Whether a phone must show each row as a card."""
        return len(self.columns) > 2 and sum(self.widths) + GAP * len(self.widths) > PHONE


def parts(grid: Grid) -> list[Part]:
    """As few tables as hold all the columns. Each repeats those that name the rows."""
    widths = [_least_width(column) for column in zip(grid.header, *grid.rows, strict=True)]
    keys = list(range(grid.keys))
    chosen = [keys.copy()]
    for column in range(grid.keys, len(widths)):
        if sum(widths[at] + GAP for at in [*chosen[-1], column]) > PAGE:
            chosen.append(keys.copy())
        chosen[-1].append(column)
    return [Part(columns, [widths[at] for at in columns]) for columns in chosen]


def cell_style(grid: Grid, column: int, cell: str) -> str:
    return "key" if column < grid.keys else "long" if len(cell) >= LONG_CELL else ""


def with_aside(cell: str) -> tuple[str, str]:
    """The cell less an interval at its end, and that interval, which should wrap as a whole."""
    aside = re.search(r"\((\S+ to \S+|95% interval)\)$", cell)
    return (cell[: aside.start()], aside[0]) if aside else (cell, "")


def _least_width(cells: tuple[str, ...]) -> int:
    """One more than the longest word, since bold letters are wider than digits."""
    return 1 + min(LONGEST_WORD, max((len(word) for cell in cells for word in cell.split()), default=0))
