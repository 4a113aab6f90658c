import numpy as np
import torch

from leakworth.fit.cnn import build_cnn
from leakworth.fit.network import augment, symmetries
from leakworth.settings.model import Recipe


def test_the_network_has_the_published_size():
    assert sum(parameter.numel() for parameter in build_cnn(7, Recipe()).parameters()) == 390_695


def test_augmentation_gives_the_eight_symmetries_and_nothing_else():
    image = np.arange(48, dtype=np.uint8).reshape(4, 4, 3)
    torch.manual_seed(0)
    batch = augment(torch.from_numpy(image).expand(200, -1, -1, -1), symmetries(4)).numpy()
    expected = {np.rot90(side, turns).tobytes() for side in (image, image[::-1]) for turns in range(4)}
    assert {copy.tobytes() for copy in batch} == expected
