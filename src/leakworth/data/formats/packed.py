"""A table's bytes, out of a gzip or a zip if it is in one."""

import gzip
import io
import zipfile
from contextlib import nullcontext
from pathlib import Path, PurePosixPath
from typing import IO, NamedTuple

from leakworth.errors import InputError, listing, suggestion
from leakworth.settings.archives import inside_zip, table_members

MAX_BYTES = 4 << 30
GZIP, ZIP = b"\x1f\x8b", b"PK\x03\x04"
WORKBOOK_PARTS = {"[Content_Types].xml", "mimetype"}  # Excel's and OpenDocument's workbooks are zips too


class Unpacked(NamedTuple):
    content: bytes
    ending: str  # of the table's own name, without .gz
    is_gzipped: bool


def unpack(path: Path) -> Unpacked:
    """`path` may go on into a zip, as in data.zip/train.csv."""
    file, member = inside_zip(path)
    with file.open("rb") as stream:
        archive = zipfile.ZipFile(file) if stream.peek(len(ZIP)).startswith(ZIP) else None
        with archive or nullcontext():
            if archive and not WORKBOOK_PARTS & set(archive.namelist()):
                name = _choose(archive.namelist(), member, file)
                content = _read(_open(archive, name))
            elif member:
                raise InputError(f"{file.name} is no zip archive")
            else:
                _require_size(file.stat().st_size)
                name, content = file.name, _read(stream)
    if is_gzipped := content.startswith(GZIP):
        content = _read(gzip.GzipFile(fileobj=io.BytesIO(content)))
    return Unpacked(content, ending_of(name), is_gzipped)


def ending_of(name: str) -> str:
    return PurePosixPath(name.lower().removesuffix(".gz")).suffix


def _choose(names: list[str], member: str | None, file: Path) -> str:
    if member is not None:
        matches = [member] if member in names else [name for name in names if name.endswith(f"/{member}")]
        if len(matches) != 1:
            raise InputError(f"the zip has no {member!r}. {suggestion(member, matches or names).rstrip('.')}")
        return matches[0]
    tables = table_members(names)
    if not tables:
        raise InputError(f"the zip holds {listing(names) or 'nothing'}. If one is a table, name it: {file.name}/NAME")
    if len(tables) > 1:
        raise InputError(
            f"the zip holds {len(tables)} tables: {listing(tables, 20)}. "
            f"Name one, as in {file.name}/{tables[0]}, or under `member` in a config"
        )
    return tables[0]


def _open(archive: zipfile.ZipFile, name: str) -> IO[bytes]:
    try:
        return archive.open(name)
    except RuntimeError as error:  # a password, or a rare compression
        raise InputError(f"{error}. Unpack the zip first") from None


def _read(stream: IO[bytes] | gzip.GzipFile) -> bytes:
    content = io.BytesIO()
    with stream:
        while chunk := stream.read(1 << 24):
            _require_size(content.tell() + content.write(chunk))
    return content.getvalue()


def _require_size(size: int) -> None:
    if size > MAX_BYTES:
        raise InputError(f"the table is larger than the limit of {MAX_BYTES >> 30} GiB")
