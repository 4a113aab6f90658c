"""Which files are images, whether or not they can be decoded here."""

import re
from functools import cache
from pathlib import PurePosixPath

from PIL import Image

NO_PICTURES = {"BUFR", "GRIB", "HDF5", "MPEG"}  # Pillow only recognises these
# Images that Pillow does not read: medical, microscopy, phones and the web, scientific, and cameras' raw files.
FOREIGN = (
    "dcm|dicom|ima|nii|nrrd|nhdr|mha|mhd|mnc|mgz|img"
    "|czi|lif|nd2|oib|oir|ims|vsi|mrxs|svs|ndpi|scn|bif|lsm|mrc|dm3|dm4"
    "|heic|heif|hif|avif|jxl|jxr|wdp|bpg|svg|svgz|xcf"
    "|exr|hdr|dpx|pam|ecw|sid|ntf|nitf"
    "|raw|dng|cr2|cr3|crw|nef|nrw|arw|orf|raf|rw2|pef|srw|x3f"
)
COMPRESSED = r"\.(gz|bz2|xz|zst)$"
ARCHIVE = r"\.(zip|tar|tgz|tbz2?|txz|7z|rar)$"
HEAD = 132  # bytes: DICOM's mark comes after 128
# For files whose names say nothing: PNG, JPEG, GIF, TIFF, BMP, WebP, JPEG 2000 and XL, HEIF and AVIF, and DICOM.
SIGNATURES = re.compile(
    rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|II[*+]\0|MM\0[*+]|BM.{4}\0{4}|RIFF.{4}WEBP|\0\0\0\x0c(jP |JXL) "
    rb"|.{4}ftyp(hei[cx]|mif1|avif)|.{128}DICM",
    re.DOTALL,
)


@cache
def _decodable() -> set[str]:
    kinds = {*Image.registered_extensions().values()} & {*Image.OPEN, "MPO"}  # the JPEG reader opens an MPO
    return {suffix for suffix, kind in Image.registered_extensions().items() if kind in kinds - NO_PICTURES}


def is_decodable(name: str) -> bool:
    return PurePosixPath(name).suffix.lower() in _decodable()


def is_named_as_image(name: str) -> bool:
    unpacked = re.sub(COMPRESSED, "", name.lower())
    return is_decodable(unpacked) or bool(re.search(rf"\.({FOREIGN})$", unpacked))


def is_archive(name: str) -> bool:
    return bool(re.search(ARCHIVE, re.sub(COMPRESSED, "", name.lower())))


def is_clutter(name: str) -> bool:
    """What systems and editors leave beside the data."""
    return any(part.startswith(".") or part == "__MACOSX" for part in PurePosixPath(name).parts if part != "..")


def why_undecodable(name: str) -> str:
    if is_archive(name) or re.search(COMPRESSED, name.lower()):
        return "an archive, which may hold images: unpack it"
    if is_decodable(name):
        return "not an image"
    return "in a format that is not read: convert it to PNG or TIFF"
