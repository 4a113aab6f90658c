"""Each image as local features and a small grey picture, kept on disk."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
from PIL import Image

from leakworth.data.decode import disk_array, for_each_image
from leakworth.data.image_files import Found
from leakworth.data.pictures import look_at
from leakworth.errors import InputError

AREA = 200 * 150  # pixels that an image is brought to
KEYPOINTS, CELLS = 300, 4
SYMMETRIC, ANTISYMMETRIC = 32, 32  # descriptor axes that a mirror keeps, and that it negates
MIRROR = np.repeat([1, -1], [SYMMETRIC, ANTISYMMETRIC]).astype(np.float32)
UNIT = 250  # the length of a whole descriptor, as stored
PICTURE = 96
SAMPLE = 200  # images that the descriptor axes are learnt from

# SIFT's 4 x 4 cells of 8 directions, as a mirror reorders them.
_MIRRORED = np.arange(128).reshape(4, 4, 8)[::-1, :, -np.arange(8)].ravel()


@dataclass(frozen=True)
class Described:
    """Descriptors are stored mirrored where that makes their first antisymmetric axis positive, so that an image and
    its mirror image have the same ones."""

    descriptors: np.ndarray  # (images, KEYPOINTS, axes)
    keypoints: np.ndarray  # x, y, log2 size, angle in radians, and 1 if the descriptor is mirrored
    counts: np.ndarray
    shapes: np.ndarray  # width and height, in the units of x and y
    pictures: np.ndarray
    digests: np.ndarray  # of the pixels


def describe(files: Sequence[Found], folder: Path, threads: int) -> Described:
    axes, count = _learn_axes(files, threads), len(files)
    described = Described(
        disk_array(folder / "descriptors.npy", np.int8, (count, KEYPOINTS, len(MIRROR))).view(np.ndarray),
        disk_array(folder / "keypoints.npy", np.float16, (count, KEYPOINTS, 5)).view(np.ndarray),
        np.zeros(count, np.intp),
        np.zeros((count, 2)),
        disk_array(folder / "pictures.npy", np.uint8, (count, PICTURE, PICTURE)).view(np.ndarray),
        np.zeros(count, "S16"),
    )

    def work(at: int, content: bytes) -> None:
        image, described.digests[at] = look_at(content, 200)
        grey = _grey(image)
        points, raw = _sift(grey)
        reduced = (raw - axes[0]) @ axes[1]
        mirrored = reduced[:, SYMMETRIC] < 0
        reduced[mirrored] *= MIRROR
        described.descriptors[at, : len(raw)] = (UNIT * reduced).round().clip(-127, 127)
        described.keypoints[at, : len(raw)] = np.column_stack([points, mirrored])
        described.counts[at], described.shapes[at] = len(raw), grey.shape[::-1]
        described.pictures[at] = Image.fromarray(grey).resize((PICTURE, PICTURE), Image.Resampling.BILINEAR)

    for_each_image(files, work, threads, "describe")
    return described


def _grey(image: Image.Image) -> np.ndarray:
    scale = min(np.sqrt(AREA / (image.width * image.height)), 2)
    size = max(round(image.width * scale), 8), max(round(image.height * scale), 8)
    return np.asarray(image.convert("L").resize(size, Image.Resampling.BICUBIC))


def _sift(grey: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """RootSIFT at a low contrast threshold, spread over the image so that no caption takes all the keypoints."""
    everything, raw = cv2.SIFT.create(KEYPOINTS * 3 // 2, contrastThreshold=0.004).detectAndCompute(grey, None)
    if not everything:
        return np.empty((0, 4)), np.empty((0, 128), np.float32)
    points = np.array([(*point.pt, point.size, point.angle, point.response) for point in everything])
    cells = (points[:, :2] * CELLS // grey.shape[::-1]) @ [1, CELLS]
    order = np.lexsort((-points[:, 4], cells))
    rank_in_cell = np.arange(len(order)) - cells[order].searchsorted(cells[order])
    keep = order[np.argsort(rank_in_cell, kind="stable")[:KEYPOINTS]]
    points, raw = points[keep], raw[keep]
    roots = np.sqrt(raw / np.maximum(raw.sum(1, keepdims=True), 1))
    return np.column_stack([points[:, :2], np.log2(points[:, 2]), np.radians(points[:, 3])]), roots


def _learn_axes(files: Sequence[Found], threads: int) -> tuple[np.ndarray, np.ndarray]:
    """The mean descriptor, and the principal axes of the parts that a mirror keeps and negates."""
    sample = [files[at] for at in np.unique(np.linspace(0, len(files) - 1, SAMPLE).astype(int))]
    # Noise has keypoints of every kind, so the axes are sound even for a few smooth images.
    noise = cv2.resize(np.random.default_rng(0).integers(256, size=(50, 50), dtype=np.uint8), (200, 200))
    found = [_sift(noise)[1]] * (len(sample) + 1)

    def work(at: int, content: bytes) -> None:
        found[at] = _sift(_grey(look_at(content, 200).picture))[1]

    with suppress(InputError):  # the full pass lists every bad file
        for_each_image(sample, work, threads, "sample")
    raw = np.concatenate(found)
    kept, negated = (raw + raw[:, _MIRRORED]) / 2, (raw - raw[:, _MIRRORED]) / 2
    principal = [np.linalg.eigh(np.cov(part.T))[1][:, ::-1] for part in (kept, negated)]
    return kept.mean(0), np.hstack([principal[0][:, :SYMMETRIC], principal[1][:, :ANTISYMMETRIC]]).astype(np.float32)
