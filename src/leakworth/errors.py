"""Failures that a user can act on. Each message names the cause and the remedy."""

import difflib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager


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
    """A table, an image or a setting cannot be used as it is. The message names the place and the cause.

    >>> import leakworth as lw
    >>> lw.grouped_kfold(4, ["a", "a", "b", "b"], n_splits=3)  # doctest: +ELLIPSIS
    Traceback (most recent call last):
    leakworth.errors.InputError: 3 folds need at least 3 separate groups, and there are 2. ...
    """


class CheckSkippedError(InputError):
    """A check cannot run on this input, which is never taken for a pass. The message is the reason.

    >>> import leakworth as lw
    >>> lw.check_target_leakage([[1], [2]], [0, 1])  # doctest: +ELLIPSIS
    Traceback (most recent call last):
    leakworth.errors.CheckSkippedError: it needs 12 rows with a target that varies, ...
    """


class InconclusiveAuditError(LeakworthError):
    """A feature function could not be tested, which is neither a pass nor a leak. The message says why.

    >>> import leakworth as lw, pandas as pd
    >>> one_day = pd.DataFrame({"day": [1, 1], "x": [2, 3]})
    >>> lw.TemporalAudit().check(one_day, "day", lambda frame: frame)  # doctest: +ELLIPSIS
    Traceback (most recent call last):
    leakworth.errors.InconclusiveAuditError: Inconclusive: the input has fewer than two different times, ...
    """


@contextmanager
def reading(origin: object) -> Iterator[None]:
    """Put the file's name, if there is one, before any complaint about its content."""
    try:
        yield
    except InputError as error:
        raise (InputError(f"{origin}: {error}") if origin else error) from error.__cause__


def listing(items: Iterable[object], most: int = 5) -> str:
    """The first few items, and a count of the rest."""
    every = list(items)
    shown = ", ".join(map(str, every[:most]))
    return shown if len(every) <= most else f"{shown} and {len(every) - most:,} more"


def agreeing(count: int, one: str, many: str = "") -> str:
    """The words for one thing, or else those for several, which by default only add an s."""
    return one if count == 1 else many or f"{one}s"


def counted(count: int, one: str, many: str = "") -> str:
    """As in "1 check" and "1,200 checks", or "1 row has" and "2 rows have"."""
    return f"{count:,} {agreeing(count, one, many)}"


def and_list(items: Iterable[str]) -> str:
    """As in: a, b and c."""
    *first, last = [*items] or [""]
    return f"{', '.join(first)} and {last}" if first else last


def suggestion(word: str, choices: Iterable[str]) -> str:
    """A sentence that offers the choice nearest to a misspelt word, or else lists the choices."""
    by_lower_case = {choice.lower(): choice for choice in choices}
    if close := difflib.get_close_matches(word.lower(), by_lower_case, n=1):
        return f"Did you mean {by_lower_case[close[0]]!r}?"
    return f"The choices are {listing(map(repr, by_lower_case.values()), 20)}."
