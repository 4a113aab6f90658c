"""Decode a study's images once, into one uint8 array on disk."""

import os
import warnings
from collections import defaultdict
from collections.abc import Callable, Sequence
from io import BytesIO
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image, ImageOps, UnidentifiedImageError

from leakworth.data.image_files import Found, Problem
from leakworth.data.image_formats import why_undecodable
from leakworth.data.threads import in_threads
from leakworth.errors import InputError, listing

MAX_PIXELS = 120_000_000
MOST_LISTED = 50


def decode_image(content: bytes, size: int) -> np.ndarray:
    return np.asarray(open_image(content, size * 3 // 2).resize((size, size), Image.Resampling.BILINEAR))


def open_image(content: bytes, least: int) -> Image.Image:
    """An upright RGB image. Transparency is laid over white, and 16 bits are scaled to 8."""
    image: Image.Image = Image.open(BytesIO(content))
    if image.width * image.height > MAX_PIXELS:
        raise ValueError(f"{image.width} x {image.height} pixels is past the limit of {MAX_PIXELS:,}")
    image.draft(None, (least, least))  # a JPEG can skip the detail that a resize would discard
    ImageOps.exif_transpose(image, in_place=True)
    if image.mode == "F":
        raise ValueError("floating-point pixels have no fixed range; save it with 8 or 16 bits")
    if image.mode.startswith("I"):
        values = np.asarray(image)
        if values.min() < 0 or values.max() > 65535:
            raise ValueError("its pixels do not fit in 16 bits")
        image = Image.fromarray((values / 257).round().astype(np.uint8))
    if image.has_transparency_data:
        image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA"))
    return image if image.mode == "RGB" else image.convert("RGB")


def decode_images(files: Sequence[Found], size: int, threads: int, cache: Path | None = None) -> np.ndarray:
    """The images by row, height, width and colour, in memory or in an .npy file. Raise for all that fail."""
    rows_by_file = defaultdict(list)
    for row, file in enumerate(files):
        rows_by_file[file].append(row)
    distinct, shape = list(rows_by_file), (len(files), size, size, 3)
    pixels = disk_array(cache, np.uint8, shape) if cache else np.empty(shape, np.uint8)

    def decode(at: int, content: bytes) -> None:
        pixels[rows_by_file[distinct[at]]] = decode_image(content, size)

    for_each_image(distinct, decode, threads, "decode")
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
            f"{len(problems):,} of {len(files):,} images cannot be used.\n{lines}"
            "Add or repair the files, name ambiguous ones by their folder, or leave them out."
        )
