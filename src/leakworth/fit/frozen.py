"""ResNet-18's features of every image. No label is seen, so all folds can share them."""

from pathlib import Path

import numpy as np
import torch

from leakworth.fit.device import Device, as_floats
from leakworth.fit.resnet import resnet_blocks
from leakworth.settings.model import Recipe

BATCH_PIXELS = 1 << 19


def frozen_features(images: np.ndarray, weights: Path) -> np.ndarray:
    device, batch = Device(Recipe()), max(1, BATCH_PIXELS // images[0, ..., 0].size)
    with device.seeded(0), torch.inference_mode(), device.autocast():
        blocks = resnet_blocks(weights).eval().to(device.name, memory_format=torch.channels_last)  # type: ignore[call-overload]
        batches = (
            torch.tensor(images[start : start + batch], device=device.name) for start in range(0, len(images), batch)
        )
        return torch.cat([blocks(as_floats(part)).float().mean((2, 3)).cpu() for part in batches]).numpy()
