import numpy as np
import torch

import leakworth as lw
from leakworth.data.folds import Fold
from leakworth.fit.cnn import build_cnn
from leakworth.fit.learner import Job, Materials
from leakworth.fit.network import Learner, augment, symmetries
from leakworth.plan.plan import Inputs
from leakworth.settings.model import Model, Recipe

VIEWING = """
from torch import nn

class Viewing(nn.Module):
    def __init__(self, shape, outputs):
        super().__init__()
        self.maps, self.head = nn.Conv2d(3, 3, 1), nn.Linear(3 * 32 * 32, outputs)

    def forward(self, x):
        return self.head(2 * x.view(len(x), -1) - 1 + self.maps(x).view(len(x), -1) / 100)
"""


def test_the_network_has_the_published_size():
    assert sum(parameter.numel() for parameter in build_cnn(7, Recipe()).parameters()) == 390_695


def test_augmentation_gives_the_eight_symmetries_and_nothing_else():
    image = np.arange(48, dtype=np.uint8).reshape(4, 4, 3)
    torch.manual_seed(0)
    batch = augment(torch.from_numpy(image).expand(200, -1, -1, -1), symmetries(4)).numpy()
    expected = {np.rot90(side, turns).tobytes() for side in (image, image[::-1]) for turns in range(4)}
    assert {copy.tobytes() for copy in batch} == expected


def test_the_users_module_may_view_its_input_and_its_maps(tmp_path):
    (tmp_path / "viewing.py").write_text(VIEWING)
    y = np.arange(20) % 2
    images = np.broadcast_to(255 * y[:, None, None, None], (20, 32, 32, 3)).astype(np.uint8)
    table = lw.Study(y[:, None], y, np.arange(20) // 2, screen=False).experiment.table
    model = Model(torch=f"{tmp_path}/viewing.py:Viewing", params={"device": "cpu"})
    job = Job(Fold(np.arange(16), np.arange(16, 20)), Inputs(), 0)
    assert Learner(model, Materials(table, images=images)).fit_predict(job)[0].tolist() == [0, 1, 0, 1]
