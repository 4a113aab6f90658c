"""Pretrained weights, from a folder or by name from Hugging Face."""

from pathlib import Path

from leakworth.errors import DataNotFoundError

FILE = "model.safetensors"


def find_weights(name: str) -> Path:
    local = Path(name).expanduser()
    if local.is_file():
        return local
    if (local / FILE).is_file():
        return local / FILE
    remedy = f"Name a model on Hugging Face, or a folder that holds {FILE}."
    if local.exists():
        raise DataNotFoundError(f"{local} holds no {FILE}.\n{remedy}")
    from huggingface_hub import hf_hub_download

    try:
        return Path(hf_hub_download(name, FILE))
    except Exception as error:  # the hub's client raises its own errors and its HTTP library's
        raise DataNotFoundError(f"Could not get the weights {name} ({type(error).__name__}).\n{remedy}") from None
