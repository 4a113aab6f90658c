"""Failures that a user can act on. Each message names the cause and the remedy."""

import difflib
from collections.abc import Iterable


class LeakworthError(Exception):
    """A failure that is reported without a traceback."""

    exit_code = 3


class DigestMismatchError(LeakworthError):
    """A file is not the one that the config pins."""

    exit_code = 1


class DataNotFoundError(LeakworthError):
    """A file does not exist, or its host cannot be reached."""

    exit_code = 2


class InputError(LeakworthError, ValueError):
    """A table, an image or a setting cannot be used as it is."""


class InconclusiveAuditError(LeakworthError):
    """A feature function could not be tested, which is neither a pass nor a leak."""


def listing(items: Iterable[object], most: int = 5) -> str:
    """The first few items, and a count of the rest."""
    every = list(items)
    shown = ", ".join(map(str, every[:most]))
    return shown if len(every) <= most else f"{shown} and {len(every) - most:,} more"


def suggestion(word: str, choices: Iterable[str]) -> str:
    """A sentence that offers the choice nearest to a misspelt word, or else lists the choices."""
    by_lower_case = {choice.lower(): choice for choice in choices}
    if close := difflib.get_close_matches(word.lower(), by_lower_case, n=1):
        return f"Did you mean {by_lower_case[close[0]]!r}?"
    return f"The choices are {listing(map(repr, by_lower_case.values()), 20)}."
