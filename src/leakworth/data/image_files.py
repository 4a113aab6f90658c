"""Find images by name in zips and folders, without unpacking them."""

import io
import zipfile
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO, NamedTuple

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


def is_image_source(path: Path) -> bool:
    return path.is_dir() or path.suffix.lower() == ".zip"


def on_disk(path: Path) -> Found:
    if not path.is_file():
        return Problem("missing", str(path))
    return ImageFile(path.parent, path.name, path.stat().st_size, partial(io.FileIO, path))


def find_images(names: Iterable[str], sources: list[Path], closing: ExitStack) -> list[Found]:
    """The one file that each name means, or why there is none."""
    index, found = ImageIndex([file for source in sources for file in list_images(source, closing)]), list[Found]()
    for name in names:
        files = index.find(name)
        problem = Problem("ambiguous", f"{name} (could be {listing(files)})") if files else Problem("missing", name)
        found.append(files[0] if len(files) == 1 else problem)
    return found


def list_images(source: Path, closing: ExitStack) -> Iterator[ImageFile]:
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

    def find(self, name: str) -> list[ImageFile]:
        """Every file that the name could mean. Letter case counts only where it settles a tie."""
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
                return matches
        return []
