"""Find images by name in zips and folders, without unpacking them."""

import io
import zipfile
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO, Any, NamedTuple

from PIL import Image

from leakworth.data.digests import files_under
from leakworth.errors import InputError, listing


class ImageFile(NamedTuple):
    source: Path
    name: str  # the path inside the source
    size: int
    open: Callable[[], IO[bytes]]

    def __str__(self) -> str:
        return f"{self.source}/{self.name}"


class Problem(NamedTuple):
    kind: str
    detail: str


Found = ImageFile | Problem


def on_disk(path: Path) -> Found:
    if not path.is_file():
        return Problem("missing", str(path))
    return ImageFile(path.parent, path.name, path.stat().st_size, partial(io.FileIO, path))


@contextmanager
def open_images(sources: Sequence[Path], names: Iterable[str] | None = None) -> Iterator[list[Any]]:
    """Every image in the sources; or for each name its one file, or a `Problem`. Without sources, names are paths."""
    with ExitStack() as closing:
        files = [file for source in sources for file in _list_images(source, closing)]
        if names is None:
            yield files
        else:
            yield list(map(ImageIndex(files).find, names) if sources else (on_disk(Path(name)) for name in names))


def _list_images(source: Path, closing: ExitStack) -> Iterator[ImageFile]:
    """The images in a folder or zip. They can be opened until `closing` is closed."""
    if source.is_dir():
        files = [
            ImageFile(source, path.relative_to(source).as_posix(), path.stat().st_size, partial(io.FileIO, path))
            for path in files_under(source)
        ]
    else:
        try:
            archive = closing.enter_context(zipfile.ZipFile(source))
        except zipfile.BadZipFile:
            raise InputError(f"{source} is neither a folder nor an intact zip archive.") from None
        files = [
            ImageFile(source, member.filename.replace("\\", "/"), member.file_size, partial(archive.open, member))
            for member in archive.infolist()
            if not member.is_dir()
        ]
    extensions = {suffix for suffix, kind in Image.registered_extensions().items() if kind in Image.OPEN}
    for file in files:
        name = PurePosixPath(file.name)
        is_clutter = any(part.startswith(".") or part == "__MACOSX" for part in name.parts if part != "..")
        if not is_clutter and name.suffix.lower() in extensions:
            yield file


class ImageIndex:
    """Looks an image up by the end of its path, with or without its extension."""

    def __init__(self, files: list[ImageFile]) -> None:
        self._by_name: dict[str, list[ImageFile]] = defaultdict(list)
        self._roots = {source: source.absolute().as_posix() for source in {file.source for file in files}}
        for file in files:
            path = f"{self._roots[file.source]}/{file.name}".lower().split("/")
            for ending in ("/".join(path[-parts:]) for parts in (1, 2)):  # class folders often repeat file names
                self._by_name[ending].append(file)
                self._by_name[ending.rpartition(".")[0]].append(file)

    def find(self, name: str) -> Found:
        """The one file that the name means. Letter case counts only where it settles a tie."""
        wanted = PurePosixPath("/", name.replace("\\", "/"))
        candidates = self._by_name.get("/".join(wanted.parts[1:][-2:]).lower(), [])
        spellings: list[Callable[[object], str]] = [str, lambda path: str(path).lower()]
        for spell in spellings:
            ending = spell(wanted)
            paths = [spell(f"/{self._roots[file.source]}/{file.name}") for file in candidates]
            matches = [
                file
                for file, path in zip(candidates, paths, strict=True)
                if path.endswith(ending) or path.rpartition(".")[0].endswith(ending)
            ]
            if matches:
                return Problem("ambiguous", f"{name} (could be {listing(matches)})") if matches[1:] else matches[0]
        return Problem("missing", name)
