"""Decode a study's images once, into one uint8 array on disk."""

import os
import warnings
from collections import defaultdict
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image, UnidentifiedImageError

from leakworth.data.image_files import Found, Problem
from leakworth.data.image_formats import why_undecodable
from leakworth.data.pictures import WHITES, first_picture, scaled, white_for
from leakworth.data.threads import in_threads
from leakworth.errors import InputError, counted, listing

MOST_LISTED = 50


def decode_images(files: Sequence[Found], size: int, threads: int, cache: Path | None = None) -> np.ndarray:
    """The images by row, height, width and colour, in memory or in an .npy file. Raise for all that fail.

    All 16-bit images share one scale, since brightness may be what tells them apart. It is known once all are read.
    """
    rows_by_file = defaultdict(list)
    for row, file in enumerate(files):
        rows_by_file[file].append(row)
    distinct, shape = list(rows_by_file), (len(files), size, size, 3)
    pixels = disk_array(cache, np.uint8, shape) if cache else np.empty(shape, np.uint8)

    brightest: dict[Found, int] = {}  # of each 16-bit image

    def decode(chosen: list[Found], white: int) -> None:
        def work(at: int, content: bytes) -> None:
            frame = first_picture(content, size * 3 // 2)
            if isinstance(frame, np.ndarray):
                brightest[chosen[at]] = frame.max()
            picture = scaled(frame, white).resize((size, size), Image.Resampling.BILINEAR)
            pixels[rows_by_file[chosen[at]]] = np.asarray(picture)

        for_each_image(chosen, work, threads, "decode")

    decode(distinct, WHITES[-1])
    if brightest and (white := white_for(max(brightest.values()))) < WHITES[-1]:
        decode(list(brightest), white)
    return pixels


def disk_array(path: Path, dtype: Any, shape: tuple[int, ...]) -> np.memmap:
    """A memory-mapped .npy file whose space is claimed now: a full disk would otherwise kill the process later."""
    array = np.lib.format.open_memmap(path, "w+", dtype, shape)
    if hasattr(os, "posix_fallocate"):
        with path.open("r+b") as file:
            os.posix_fallocate(file.fileno(), 0, path.stat().st_size)
    return array


def for_each_image(files: Sequence[Found], work: Callable[[int, bytes], None], threads: int, task: str) -> None:
    """Call `work` with each file's position and bytes. Then raise one error for all that could not be used."""

    def attempt(at: int) -> Problem | None:
        if isinstance(file := files[at], Problem):
            return file
        try:
            work(at, file.read())
        except UnidentifiedImageError:
            return Problem("unreadable", f"{file} ({why_undecodable(file.name)})")
        except Exception as error:  # decoders and zips raise many types for a damaged file
            return Problem("unreadable", f"{file} ({error})")
        return None

    with warnings.catch_warnings(action="ignore", category=Image.DecompressionBombWarning):
        problems = [problem for problem in in_threads(attempt, len(files), threads, task) if problem]
    if problems:
        by_kind = defaultdict(list)
        for kind, detail in problems:
            by_kind[kind].append(detail)
        lines = "".join(
            f"  {len(details):,} {kind}: {listing(details, MOST_LISTED)}\n" for kind, details in by_kind.items()
        )
        raise InputError(
            f"{len(problems):,} of {counted(len(files), 'image')} cannot be used.\n{lines}"
            "Add or repair the files, name ambiguous ones by their folder, or leave them out."
        )
