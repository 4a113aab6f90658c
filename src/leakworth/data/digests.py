"""Digests of files and folders."""

import hashlib
from pathlib import Path

from leakworth.data.folders import files_under


def text_digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="surrogateescape")).hexdigest()


def path_digest(path: Path, algorithm: str = "sha256") -> str:
    """The digest of a file, or of a folder's file names and contents."""
    if path.is_dir():
        digest = hashlib.new(algorithm, usedforsecurity=False)
        for file in files_under(path):
            digest.update(bytes(file.relative_to(path)) + f"\0{path_digest(file, algorithm)}\n".encode())
        return digest.hexdigest()
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, lambda: hashlib.new(algorithm, usedforsecurity=False)).hexdigest()
