"""Decode a study's images once, into one uint8 array on disk."""

import warnings
from collections import defaultdict
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from io import BytesIO
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps, UnidentifiedImageError
from tqdm import tqdm

from leakworth.errors import InputError, listing
from leakworth.image_files import ImageFile, ImageIndex, list_images

MAX_PIXELS = 120_000_000
MAX_FILE_BYTES = 512 << 20


def decode_image(content: bytes, size: int) -> np.ndarray:
    """An upright RGB square. Transparency is laid over white, and 16 bits are scaled to 8."""
    image: Image.Image = Image.open(BytesIO(content))
    if image.width * image.height > MAX_PIXELS:
        raise ValueError(f"{image.width} x {image.height} pixels is past the limit of {MAX_PIXELS:,}")
    image.draft(None, (size * 3 // 2, size * 3 // 2))  # a JPEG can skip detail that the resize would discard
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
    if image.mode != "RGB":
        image = image.convert("RGB")
    return np.asarray(image.resize((size, size), Image.Resampling.BILINEAR))


def decode_images(names: Sequence[str], sources: list[Path], size: int, cache: Path, threads: int) -> None:
    """Write the named images to an .npy file of shape (rows, size, size, 3), or list all that fail."""
    rows_by_name = defaultdict(list)
    for row, name in enumerate(names):
        rows_by_name[name].append(row)
    pixels = np.lib.format.open_memmap(cache, "w+", np.uint8, (len(names), size, size, 3))

    with ExitStack() as closing:
        closing.enter_context(warnings.catch_warnings(action="ignore", category=Image.DecompressionBombWarning))
        index = ImageIndex([file for source in sources for file in list_images(source, closing)])

        def decode(name: str) -> tuple[str, str] | None:
            files = index.find(name)
            if len(files) != 1:
                return ("ambiguous", f"{name} (could be {listing(files)})") if files else ("missing", name)
            try:
                pixels[rows_by_name[name]] = decode_image(_read(files[0]), size)
            except UnidentifiedImageError:
                return "unreadable", f"{files[0]} (not an image)"
            except Exception as error:  # decoders and zips raise many types for a damaged file
                return "unreadable", f"{files[0]} ({error})"
            return None

        pool = closing.enter_context(ThreadPoolExecutor(threads))
        outcomes = tqdm(pool.map(decode, rows_by_name), "decode", len(rows_by_name), mininterval=2, delay=2)
        problems = [problem for problem in outcomes if problem]
    if problems:
        cache.unlink()
        raise InputError(_describe(problems, len(rows_by_name), sources))
    pixels.flush()


def _read(file: ImageFile) -> bytes:
    with file.open() as stream:
        content = BytesIO()
        while chunk := stream.read(1 << 22):
            if content.tell() + content.write(chunk) > MAX_FILE_BYTES:
                raise ValueError(f"larger than the limit of {MAX_FILE_BYTES >> 20} MiB")
    return content.getvalue()


def _describe(problems: list[tuple[str, str]], total: int, sources: list[Path]) -> str:
    by_kind = defaultdict(list)
    for kind, detail in problems:
        print(f"{kind}: {detail}")
        by_kind[kind].append(detail)
    return "\n".join(
        [
            f"{len(problems):,} of {total:,} images cannot be used from {listing(sources)}.",
            *(f"  {len(details):,} {kind}: {listing(details, 10)}" for kind, details in by_kind.items()),
            "Add or repair the files, name ambiguous ones by their folder, or remove their rows from the table.",
        ]
    )
