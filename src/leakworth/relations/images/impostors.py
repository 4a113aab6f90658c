"""Two ways in which the fine detail of unrelated pictures comes to agree. Each array holds both pictures, aligned."""

import cv2
import numpy as np

UNRELATED = 0.3  # a correlation
FLAT = 0.2  # grey levels of detail, below which a part of a picture says nothing
QUIETEST = 0.15  # of the overlap: few enough to lie between the letters of a watermark that covers the picture
HALO = np.ones((5, 5), np.uint8)  # the pixels that an edge's blur reaches
STANDS_OUT = 3  # times the quiet detail; in an evenly textured picture no part can be an overlay
ROUNDING = 1.0  # grey levels by which the quiet parts of a copy differ once it is saved again
REPETITIVE = 0.38  # unrelated tiles correlate by about 0.3 in photographs, and by 0.4 to 0.5 in blocks or blobs
SAME_SHADING = 0.9  # a correlation


def is_overlay(shades: np.ndarray, details: np.ndarray, overlap: np.ndarray) -> bool:
    """On a smooth picture a caption is all the strong detail. So the quietest pixels must agree, in detail or in shade.

    The arrays are by height, width and picture.
    """
    inside = cv2.erode(overlap.astype(np.uint8), np.ones((3, 3))) > 0
    busyness = cv2.dilate(np.abs(details).max(2), HALO)[inside]
    faintest = np.quantile(busyness, QUIETEST)
    shades, details, quiet = shades[inside].T, details[inside].T, busyness <= faintest
    if np.quantile(np.abs(details).min(0), 0.95) <= STANDS_OUT * faintest:
        return False
    if _correlation(details[:, quiet]) >= UNRELATED:
        return False
    # A copy may be brighter or have more contrast. The line that fits that is misled by a stamp on only one picture.
    one, other = shades - shades.mean(1, keepdims=True)
    toned = other - one * (one @ other) / max(one @ one, 1)
    return all(np.sqrt(np.mean(gaps[quiet] ** 2)) > ROUNDING for gaps in (shades[1] - shades[0], toned))


def is_chance(shades: np.ndarray, details: np.ndarray) -> bool:
    """Where any two tiles look alike, some of a million pairs agree in most. So the whole overlap must agree too.

    The arrays are by picture, tile and pixel.
    """
    centred = details - details.mean(2, keepdims=True)
    one, other = centred / np.maximum(np.linalg.norm(centred, axis=2, keepdims=True), 1e-3)
    unrelated = (one @ other.T)[~np.eye(len(one), dtype=bool)]
    shading = _correlation(shades - shades.mean((1, 2), keepdims=True))
    return bool(np.sqrt(np.mean(unrelated**2)) > REPETITIVE and shading < SAME_SHADING)


def _correlation(centred: np.ndarray) -> float:
    one, other = centred
    return np.mean(one * other) / max(np.sqrt(np.mean(one**2) * np.mean(other**2)), FLAT**2)
