"""Find images by name in zips and folders, without unpacking them."""

import io
import zipfile
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO, NamedTuple

from PIL import Image

from leakworth.digests import files_under
from leakworth.errors import InputError


class ImageFile(NamedTuple):
    source: Path
    name: str  # the path inside the source
    open: Callable[[], IO[bytes]]

    def __str__(self) -> str:
        return f"{self.source}/{self.name}"


def list_images(source: Path, closing: ExitStack) -> Iterator[ImageFile]:
    """The images in a folder or zip. They can be opened until `closing` is closed."""
    if source.is_dir():
        files = [
            ImageFile(source, path.relative_to(source).as_posix(), partial(io.FileIO, path))
            for path in files_under(source)
        ]
    else:
        try:
            archive = closing.enter_context(zipfile.ZipFile(source))
        except zipfile.BadZipFile:
            raise InputError(f"{source} is neither a folder nor an intact zip archive.") from None
        files = [
            ImageFile(source, member.filename.replace("\\", "/"), partial(archive.open, member))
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
        for file in files:
            name = file.name.rpartition("/")[2].lower()
            for key in (name, name.rpartition(".")[0]):
                self._by_name[key].append(file)

    def find(self, name: str) -> list[ImageFile]:
        """Every file that the name could mean. Letter case counts only where it settles a tie."""
        wanted = PurePosixPath("/", name.replace("\\", "/"))
        candidates = self._by_name.get(wanted.name.lower(), [])
        spellings: list[Callable[[object], str]] = [str, lambda path: str(path).lower()]
        for spell in spellings:
            ending = spell(wanted)
            paths = [spell(f"/{file.source.absolute()}/{file.name}") for file in candidates]
            matches = [
                file
                for file, path in zip(candidates, paths, strict=True)
                if path.endswith(ending) or path.rpartition(".")[0].endswith(ending)
            ]
            if matches:
                return matches
        return []
