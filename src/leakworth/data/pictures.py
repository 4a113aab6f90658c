"""One 8-bit RGB picture of an image file: to train on, at the study's scale, or to compare, at its own."""

import hashlib
from typing import NamedTuple

import numpy as np
from PIL import Image

from leakworth.data.frames import Frame, is_blank, read_frames

WHITES = [2**bits - 1 for bits in (8, 10, 12, 14, 16)]  # the depths of the sensors whose data 16-bit files hold
WIDEST_GAP = 4  # times the usual gap between an image's levels; the levels of a noisy sensor are seldom further apart


class Look(NamedTuple):
    picture: Image.Image
    digest: bytes  # of every level of every frame


def first_picture(content: bytes, least: int) -> Frame:
    """The first frame that is not blank, if there is one."""
    frames = read_frames(content, least)
    first = next(frames)
    return next((frame for frame in frames if not is_blank(frame)), first) if is_blank(first) else first


def white_for(brightest: int) -> int:
    return min(white for white in WHITES if white >= brightest)


def scaled(frame: Frame, white: int) -> Image.Image:
    """With the 16-bit level `white` as 255."""
    return _rgb(frame / (white / 255)) if isinstance(frame, np.ndarray) else frame


def look_at(content: bytes, least: int) -> Look:
    """The picture of a stack is the mean of its frames that are not blank, so that no one frame speaks for it."""
    digest, count = hashlib.blake2b(digest_size=16), 0
    for frame in read_frames(content, least):
        pixels = np.asarray(frame)
        digest.update(repr((pixels.shape, pixels.itemsize)).encode() + pixels.tobytes())
        own = _stretched(frame) if isinstance(frame, np.ndarray) else frame
        if not count:
            picture, total = own, np.asarray(own)
        elif not is_blank(frame):
            total = total + np.asarray(own.resize(picture.size), np.uint32)
        count += not is_blank(frame)
    return Look(_rgb(total / count) if count > 1 else picture, digest.digest())


def _stretched(levels: np.ndarray) -> Image.Image:
    """Over all 8 bits. Wide gaps are closed first, or one hot pixel or a white caption would flatten the rest."""
    used = np.flatnonzero(np.bincount(levels.ravel()))
    shades = np.zeros(used[-1] + 1, np.float32)
    if len(gaps := np.diff(used)):
        places = np.minimum(gaps, WIDEST_GAP * np.median(gaps)).cumsum()
        shades[used[1:]] = 255 * places / places[-1]
    return _rgb(shades[levels])


def _rgb(shades: np.ndarray) -> Image.Image:
    pixels = shades.round().astype(np.uint8)
    return Image.fromarray(pixels if pixels.shape[2] == 3 else pixels[..., 0]).convert("RGB")
