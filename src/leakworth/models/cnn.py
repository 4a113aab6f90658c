"""A small convolutional network, trained from scratch on the shared image cache."""

import math
import os

import numpy as np
import pandas as pd
import torch
from torch import nn

from leakworth.errors import InputError
from leakworth.models.choice import Model, Recipe


class Network(nn.Module):
    """Four convolutional blocks, a global average and one linear layer."""

    def __init__(self, classes: int, recipe: Recipe, bfloat16: bool = False) -> None:
        super().__init__()
        self.mixed_precision = bfloat16
        widths = [3, *(recipe.width << block for block in range(4))]
        layers: list[nn.Module] = []
        for block in range(4):
            layers += [
                nn.Conv2d(widths[block], widths[block + 1], 3, 2 if block == 0 else 1, padding=1, bias=False),
                nn.BatchNorm2d(widths[block + 1]),
                nn.MaxPool2d(2),  # commutes with the ReLU, which then has a quarter of the work
                nn.ReLU(inplace=True),
            ]
        self.blocks = nn.Sequential(*layers)
        self.head = nn.Sequential(nn.Dropout(recipe.dropout), nn.Linear(widths[-1], classes))

    def forward(self, images: torch.Tensor) -> torch.Tensor:
        """Logits for uint8 images of shape (batch, height, width, 3)."""
        with torch.autocast(images.device.type, torch.bfloat16, enabled=self.mixed_precision):
            maps = self.blocks(images.permute(0, 3, 1, 2).float().div_(255))
        return self.head(maps.float().mean((2, 3)))


def symmetries(size: int) -> torch.Tensor:
    """The pixel order of each of a square's eight flips and quarter turns."""
    grid = torch.arange(size * size).view(size, size)
    return torch.stack([side.rot90(turns).flatten() for side in (grid, grid.T) for turns in range(4)])


def augment(images: torch.Tensor, orders: torch.Tensor) -> torch.Tensor:
    """Give each image a random symmetry. Colours stay as they are, since hue can be diagnostic."""
    chosen = orders[torch.randint(len(orders), (len(images),)).to(orders.device)]
    return images.flatten(1, 2).gather(1, chosen[:, :, None].expand(-1, -1, 3)).view_as(images)


class Learner:
    """Fits the network on some rows of the image cache and predicts others."""

    library = "torch"

    def __init__(self, model: Model, table: pd.DataFrame, images: np.ndarray) -> None:
        self.recipe = Recipe.model_validate(model.params)
        self.images = images
        self.device = _choose_device(self.recipe.device)
        precision = self.recipe.precision
        self.bfloat16 = _has_bfloat16(self.device) if precision == "auto" else precision == "bfloat16"
        hardware = torch.cuda.get_device_name() if self.device == "cuda" else "CPU"
        self.processor = f"{hardware}, {'bfloat16' if self.bfloat16 else 'float32'}"
        self.columns: list[str] = []
        self.image_size = images.shape[1]
        self.parameters: int | None = None

    def fit_predict(
        self, train: np.ndarray, labels: np.ndarray, test: np.ndarray, classes: int, seed: int
    ) -> np.ndarray:
        """Class probabilities for the test rows."""
        torch.manual_seed(seed)
        network = Network(classes, self.recipe, self.bfloat16)
        network.to(self.device, memory_format=torch.channels_last)  # type: ignore[call-overload]
        self.parameters = sum(parameter.numel() for parameter in network.parameters())
        self._fit(network, train, torch.from_numpy(labels).to(self.device), classes)
        network.eval()
        with torch.inference_mode():
            batches = np.array_split(test, math.ceil(len(test) / self.recipe.batch_size))
            return torch.cat([network(self._load(rows)).softmax(1) for rows in batches]).cpu().numpy()

    def _fit(self, network: Network, rows: np.ndarray, labels: torch.Tensor, classes: int) -> None:
        recipe = self.recipe
        loss = nn.CrossEntropyLoss(weight=1 / labels.bincount(minlength=classes).clamp(min=1))
        optimizer = torch.optim.AdamW(network.parameters(), recipe.learning_rate, fused=True)
        steps = recipe.epochs * math.ceil(len(rows) / recipe.batch_size)
        schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, recipe.learning_rate, total_steps=steps)
        orders = symmetries(self.image_size).to(self.device)
        for _ in range(recipe.epochs):
            for batch in torch.randperm(len(rows)).split(recipe.batch_size):
                images = augment(self._load(rows[batch.numpy()]), orders)
                optimizer.zero_grad()
                loss(network(images), labels[batch]).backward()
                optimizer.step()
                schedule.step()

    def _load(self, rows: np.ndarray) -> torch.Tensor:
        return torch.from_numpy(self.images[rows]).to(self.device)


def _has_bfloat16(device: str) -> bool:
    """Whether the hardware computes in bfloat16; emulating it is slower than float32."""
    if device == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return bool(torch.cpu.get_capabilities().get("avx512_bf16"))


def _choose_device(wanted: str) -> str:
    """The device to train on, set up to give the same numbers on every run."""
    torch.set_num_threads(1)  # sums depend on the thread count, and fits side by side are faster anyway
    if wanted == "cpu" or not torch.cuda.is_available():
        if wanted == "cuda":
            raise InputError("The config asks for `device: cuda`, but PyTorch finds no CUDA device.")
        return "cpu"
    os.environ.setdefault("CUBLAS_WORKSPACE_CONFIG", ":4096:8")
    torch.backends.cudnn.deterministic = True
    torch.backends.cudnn.benchmark = False
    return "cuda"
