"""Where a study's files come from, and the digests that pin them."""

import hashlib
import re
from pathlib import Path
from typing import Annotated, Any, Literal, Self
from urllib.parse import unquote, urlsplit, urlunsplit

from pydantic import BeforeValidator, Field, model_validator

from leakworth.settings.archives import holds_tables, inside_zip
from leakworth.settings.base import REFERENCE, OneOrMore, Settings

DOWNLOADS = Path("resources/downloads")
EXAMPLE = "example:"
IMAGE, LABEL, PART = "image", "label", "split"  # the columns of a table that is made from image folders


class Source(Settings):
    """A file or folder, given as a URL, a local path or `example:NAME`."""

    source: Annotated[
        str, Field(min_length=1), BeforeValidator(lambda path: str(path) if isinstance(path, Path) else path)
    ]
    md5: str | None = Field(None, pattern=r"^[0-9a-fA-F]{32}$")
    sha256: str | None = Field(None, pattern=r"^[0-9a-fA-F]{64}$")
    name: str | None = Field(None, pattern=r"^\w[^/\\]*$", description="The file name of a download.")

    short_for = "source"

    @property
    def is_url(self) -> bool:
        return self.source.lower().startswith(("http://", "https://"))

    @property
    def is_example(self) -> bool:
        return self.source.startswith(EXAMPLE)

    @property
    def pins(self) -> dict[str, str]:
        """The expected digests, by algorithm."""
        given = {"md5": self.md5, "sha256": self.sha256}
        return {algorithm: digest.lower() for algorithm, digest in given.items() if digest}

    @property
    def path(self) -> Path:
        """Where the file lies once it is fetched."""
        if self.is_example:
            return Path("results/sources/examples") / _plain_name(self.source.removeprefix(EXAMPLE))
        if not self.is_url:
            local = unquote(urlsplit(self.source).path) if self.source.startswith("file://") else self.source
            return Path(local).expanduser()
        name = self.name or _plain_name(unquote(urlsplit(self.source).path))
        # With no digest to go by, only the address tells one download from another of the same name.
        return DOWNLOADS / (name if self.pins else f"{_tag(self.source)}-{name}")

    @property
    def shown(self) -> str:
        """The source without a URL's password or query, which may be secret."""
        if not self.is_url:
            return self.source
        url = urlsplit(self.source)
        return urlunsplit((url.scheme, url.netloc.rpartition("@")[2], url.path, "", ""))

    @property
    def key(self) -> str:
        """A file name that differs between any two sources."""
        return f"{_plain_name(self.path.name)[:40]}-{_tag(self.model_dump_json())}"


class TableSource(Settings):
    """A table in a file, or the DataFrame that a loader function returns."""

    source: str | None = None
    md5: str | None = None
    sha256: str | None = None
    name: str | None = None
    member: str | None = Field(None, description="The table's name, if the source is a zip that holds several.")
    loader: str | None = Field(None, pattern=REFERENCE, description="`module:function` or `file.py:function`.")
    params: dict[str, Any] = Field({}, description="Keyword arguments for the loader.")

    short_for = "source"

    @model_validator(mode="after")
    def _is_somewhere(self) -> Self:
        if self.file is None and self.loader is None:
            raise ValueError("A table needs a `source` or a `loader`.")
        return self

    @property
    def file(self) -> Source | None:
        """What is fetched and verified, which is the zip if the table is in one."""
        if self.source is None:
            return None
        file, member = inside_zip((source := self._as_source()).path)
        return source.model_copy(update={"source": str(file)}) if member else source

    @property
    def inside(self) -> str:
        """The table's name in that zip, or nothing."""
        return self.member or inside_zip(self._as_source().path)[1] or ""

    def _as_source(self) -> Source:
        return Source(**self.model_dump(exclude={"member", "loader", "params"}))


class Images(Settings):
    """The zips or folders that hold the images, and the column that names each row's."""

    column: str = IMAGE
    sources: OneOrMore[Source] = Field([], description="Zips or folders.")
    size: int = Field(64, ge=32, le=1024, description="The side of the square that images are resized to.")
    duplicates: Literal["merge", "compare", "ignore"] = Field(
        "merge", description="Whether matched images join the groups, are priced beside them, or are not looked for."
    )


def is_image_source(path: Path) -> bool:
    return path.is_dir() or (path.suffix.lower() == ".zip" and not holds_tables(path))


def _tag(text: str) -> str:
    return hashlib.sha256(text.encode(errors="surrogateescape")).hexdigest()[:8]


def _plain_name(path: str) -> str:
    return re.sub(r"[^\w.+-]", "_", Path(path).name).lstrip(".") or "data"
