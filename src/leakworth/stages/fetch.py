"""Bring a source to this machine and verify it. A file that fails its digest never gets its final name."""

import os
from collections.abc import Callable
from pathlib import Path

from leakworth.data.digests import path_digest
from leakworth.data.folders import files_under
from leakworth.errors import DataNotFoundError, DigestMismatchError
from leakworth.settings.base import Settings
from leakworth.settings.sources import EXAMPLE, Source
from leakworth.stages.partial import Partial
from leakworth.stages.stored.files import read_json


class Receipt(Settings):
    """The record of a verified source.

    It stands for the file in the workflow, because Snakemake deletes a job's outputs before it
    reruns the job, and neither a long download nor a user's own file may be deleted.
    """

    source: Source
    sha256: str
    megabytes: int

    def redeem(self) -> Path:
        """The file, verified again, and fetched again if it has gone."""
        if fetch(self.source).sha256 != self.sha256:
            raise DigestMismatchError(
                f"{self.source.path} has changed since it was fetched.\n"
                "If that is intended, run again with `--forcerun fetch_source`."
            )
        return self.source.path


def redeem_all(receipts: list[Path]) -> list[Path]:
    return [read_json(receipt, Receipt).redeem() for receipt in receipts]


def locator(receipts: list[Path]) -> Callable[[Source], Path]:
    """Finds each source's file through its receipt."""
    by_source = {receipt.source: receipt for receipt in (read_json(path, Receipt) for path in receipts)}
    return lambda source: by_source[source].redeem()


def fetch(source: Source) -> Receipt:
    """Make sure that `source.path` exists and matches the pinned digests."""
    path = source.path
    if source.is_example:
        _write_example(source)
    elif source.is_url and not path.exists():
        _download(source)
    if not path.exists():
        raise DataNotFoundError(
            f"{path} does not exist (relative paths start at {Path.cwd()}).\n"
            "Put the data there, or correct its path in the config."
        )
    if mismatch := _mismatch(path, source):
        remedy = "Move it away to download it again" if source.is_url else "Replace it with the right file"
        raise DigestMismatchError(
            f"Digest mismatch: {path} has {mismatch}.\n"
            f"The file was left as it is. {remedy}, or correct the digest in the config."
        )
    size = sum(file.stat().st_size for file in (files_under(path) if path.is_dir() else [path]))
    return Receipt(source=source, sha256=path_digest(path), megabytes=size >> 20)


def _mismatch(path: Path, source: Source) -> str | None:
    for algorithm, expected in source.pins.items():
        if (found := path_digest(path, algorithm)) != expected:
            return f"{algorithm.upper()} {found}, but the config pins {expected}"
    return None


def _write_example(source: Source) -> None:
    from leakworth.simulate.examples import example_bytes

    content = example_bytes(source.source.removeprefix(EXAMPLE))
    source.path.parent.mkdir(parents=True, exist_ok=True)
    part = source.path.with_name(f"{source.path.name}.{os.getpid()}.part")  # studies may share an example
    part.write_bytes(content)
    part.replace(source.path)


def _download(source: Source) -> None:
    from leakworth.stages.download import download

    part, is_pinned = Partial(source.path.with_name(f"{source.path.name}.part")), bool(source.pins)
    by_hand = f"download the file yourself, save it as {source.path} and run again."
    try:
        resumed = download(source.source, part, is_pinned)
        mismatch = _mismatch(part.path, source)
        if mismatch and resumed:
            part.discard()
            download(source.source, part, is_pinned)
            mismatch = _mismatch(part.path, source)
    except DataNotFoundError as error:
        raise DataNotFoundError(
            f"Could not download {source.shown}: {error}.\nCheck the address and your network, or {by_hand}"
        ) from None
    if mismatch:
        part.discard()
        raise DigestMismatchError(
            f"Digest mismatch: the download of {source.shown} has {mismatch}.\n"
            f"It was discarded. Check the address and the digest in the config, or {by_hand}"
        )
    part.finish(source.path)
