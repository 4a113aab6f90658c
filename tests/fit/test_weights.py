import hashlib

import numpy as np
import pytest
import torchvision
from huggingface_hub import constants
from PIL import Image
from safetensors.torch import save_file

import leakworth as lw

COMMIT = "0123456789" * 4


@pytest.mark.parametrize("name", ["some/model", f"some/model@{COMMIT}"])
def test_the_provenance_names_the_revision_and_digest_of_hub_weights(tmp_path, monkeypatch, name):
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path))
    cached = tmp_path / "models--some--model"
    for folder in ("refs", f"snapshots/{COMMIT}"):
        (cached / folder).mkdir(parents=True)
    (cached / "refs/main").write_text(COMMIT)
    save_file(torchvision.models.resnet18().state_dict(), file := cached / f"snapshots/{COMMIT}/model.safetensors")
    paths = [tmp_path / f"{at}.png" for at in range(24)]
    for at, path in enumerate(paths):
        Image.fromarray(np.random.default_rng(at).integers(256, size=(32, 32), dtype="u1")).save(path)

    model, options = {"model": "nearest", "weights": name}, {"seeds": [0], "n_splits": 2, "screen": False}
    result = lw.measure_inflation(model, None, [0, 1] * 12, np.arange(24) // 2, images=paths, **options)
    assert f"{name} revision {COMMIT} (SHA-256 {hashlib.sha256(file.read_bytes()).hexdigest()})" in result.to_html()
