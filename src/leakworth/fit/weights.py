"""Pretrained weights, from a folder or by name from Hugging Face."""

from pathlib import Path

from leakworth.data.digests import path_digest
from leakworth.data.records import Record
from leakworth.errors import DataNotFoundError

FILE = "model.safetensors"


class Weights(Record):
    name: str  # as the settings give it
    path: Path
    sha256: str
    revision: str | None = None  # the commit on Hugging Face

    @property
    def version(self) -> dict[str, str]:
        """Their entry among the versions that took part."""
        revision = f"revision {self.revision} " if self.revision else ""
        return {f"weights {self.name}": f"{revision}(SHA-256 {self.sha256})"}


def find_weights(name: str) -> Weights:
    """`name` is a file, a folder, or a name on Hugging Face with or without `@revision`."""
    local = Path(name).expanduser()
    for path in (local, local / FILE):
        if path.is_file():
            return Weights(name=name, path=path, sha256=path_digest(path))
    remedy = f"Name a model on Hugging Face, or a folder that holds {FILE}."
    if local.exists():
        raise DataNotFoundError(f"{local} holds no {FILE}.\n{remedy}")
    from huggingface_hub import hf_hub_download

    repository, _, revision = name.partition("@")
    try:
        path = Path(hf_hub_download(repository, FILE, revision=revision or None))
    except Exception as error:  # the hub's client raises its own errors and its HTTP library's
        raise DataNotFoundError(f"Could not get the weights {name} ({type(error).__name__}).\n{remedy}") from None
    # The hub's cache keeps a file under snapshots/COMMIT/.
    return Weights(name=name, path=path, sha256=path_digest(path), revision=path.parent.name)
