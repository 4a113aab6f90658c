"""The small convolutional network, and the head that it shares with ResNet-18."""

import torch
from torch import nn

from leakworth.settings.model import Recipe


class Pooled(nn.Module):
    """Convolutional blocks, a global average and one linear layer, which always computes in float32."""

    def __init__(self, blocks: nn.Module, width: int, outputs: int, recipe: Recipe) -> None:
        super().__init__()
        self.blocks = blocks
        self.head = nn.Sequential(nn.Dropout(recipe.dropout), nn.Linear(width, outputs))

    def forward(self, images: torch.Tensor) -> torch.Tensor:
        maps = self.blocks(images)
        with torch.autocast(images.device.type, enabled=False):
            return self.head(maps.float().mean((2, 3)))


def build_cnn(outputs: int, recipe: Recipe) -> Pooled:
    widths = [3, *(recipe.width << block for block in range(4))]
    layers: list[nn.Module] = []
    for block in range(4):
        layers += [
            nn.Conv2d(widths[block], widths[block + 1], 3, 2 if block == 0 else 1, padding=1, bias=False),
            nn.BatchNorm2d(widths[block + 1]),
            nn.MaxPool2d(2),  # commutes with the ReLU, which then has a quarter of the work
            nn.ReLU(inplace=True),
        ]
    return Pooled(nn.Sequential(*layers), widths[-1], outputs, recipe)
