"""What a folder holds, behind symbolic links too."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from leakworth.errors import InputError

MOST_LEVELS = 64
MOST_VISITS = 100  # of one folder: a few folders that link to each other have more paths than could ever be walked


def files_under(folder: Path) -> list[Path]:
    """Every file below a folder, in a fixed order."""
    return [path for path in entries_under(folder) if path.is_file()]


def entries_under(folder: Path) -> list[Path]:
    """All but the folders, so broken links too. What two links lead to is listed twice, as a data loader sees it."""
    visits = Counter[Path]()

    def walk(path: Path, above: tuple[Path, ...]) -> Iterator[Path]:
        if not path.is_dir():
            yield path
        elif (real := path.resolve()) not in above:  # otherwise a link leads back to a folder that is being listed
            visits[real] += 1
            if len(above) > MOST_LEVELS:
                raise InputError(f"{path} is past the limit of {MOST_LEVELS} levels of folders.")
            if visits[real] > MOST_VISITS:
                raise InputError(f"The links under {folder} lead to {real} in more than {MOST_VISITS} ways.")
            for child in sorted(path.iterdir()):
                yield from walk(child, (*above, real))

    try:
        return list(walk(folder, ()))
    except OSError as error:
        raise InputError(f"{error.filename} cannot be listed: {error.strerror}.") from None
