"""torchvision's ResNet-18, from scratch or from pretrained weights."""

from pathlib import Path

from safetensors import SafetensorError
from safetensors.torch import load_file
from torch import nn
from torchvision.models import resnet18
from torchvision.transforms.v2 import Normalize

from leakworth.errors import InputError

WIDTH = 512


def resnet_blocks(weights: Path | None) -> nn.Sequential:
    """Everything before the global average."""
    network = resnet18()
    del network.fc, network.avgpool
    if weights:
        try:
            network.load_state_dict({key: value for key, value in load_file(weights).items() if key[:3] != "fc."})
        except (RuntimeError, SafetensorError) as error:
            raise InputError(f"{weights} does not hold ResNet-18 weights: {str(error)[:200]}") from None
    imagenet = Normalize([0.485, 0.456, 0.406], [0.229, 0.224, 0.225])
    return nn.Sequential(imagenet, *network.children())
