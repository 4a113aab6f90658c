"""The one leak that a result is about, when a study has several."""

from collections.abc import Sequence

from leakworth.data.table import Table
from leakworth.errors import InputError, listing
from leakworth.plan.plan import Leak
from leakworth.plan.screen import Screen

PRECEDENCE = [
    "split",
    "suspect",
    "related",
    "lookahead",
    "preprocessing",
    "groups",
    "time",
    "duplicates",
    "column",
    "unknown",
]


def chosen_leak(wanted: str | None, leaks: Sequence[Leak], table: Table, screen: Screen) -> Leak:
    """The leak of that name or kind, or else the one that the settings ask for most directly."""
    matching = [leak for leak in leaks if wanted in (None, leak.name, leak.kind)]
    if not matching:
        raise InputError(f"The study has no leak {wanted!r}. It has {listing((leak.name for leak in leaks), 20)}.")
    guesses = [relation.name for relation in screen.relations if relation.is_guess]

    def rank(leak: Leak) -> tuple[bool, bool, int]:
        kind = "suspect" if leak.name in table.suspects else leak.kind
        return leak.name in guesses, not leak.is_priced, PRECEDENCE.index(kind)

    return min(matching, key=rank)
