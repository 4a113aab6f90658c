"""The cnn recipe as it is usually written: a per-sample DataLoader, the default layout, float32, all threads."""

import random

import numpy as np
import torch
from torch import nn
from torch.utils.data import DataLoader, Dataset


class Photographs(Dataset):
    def __init__(self, images, labels, augment):
        self.images, self.labels, self.augment = images, labels, augment

    def __len__(self):
        return len(self.labels)

    def __getitem__(self, at):
        image = torch.from_numpy(self.images[at]).permute(2, 0, 1).float() / 255
        if self.augment:
            image = (image.flip(2) if random.random() < 0.5 else image).rot90(random.randrange(4), (1, 2))
        return image.contiguous(), self.labels[at]


def fit(images, labels, train, test, epochs=10):
    layers = []
    for inputs, outputs in ((3, 32), (32, 64), (64, 128), (128, 256)):
        convolution = nn.Conv2d(inputs, outputs, 3, 2 if inputs == 3 else 1, 1, bias=False)
        layers += [convolution, nn.BatchNorm2d(outputs), nn.ReLU(), nn.MaxPool2d(2)]
    network = nn.Sequential(*layers, nn.AdaptiveAvgPool2d(1), nn.Flatten(), nn.Dropout(0.3), nn.Linear(256, 7))
    batches = DataLoader(Photographs(images[train], labels[train], True), 128, shuffle=True)
    optimizer = torch.optim.AdamW(network.parameters(), 3e-3)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, 3e-3, total_steps=epochs * len(batches))
    loss = nn.CrossEntropyLoss(torch.tensor(1 / np.bincount(labels[train]), dtype=torch.float32))
    for _ in range(epochs):
        for batch, targets in batches:
            optimizer.zero_grad()
            loss(network(batch), targets).backward()
            optimizer.step()
            schedule.step()
    network.eval()
    with torch.no_grad():
        return torch.cat(
            [network(batch) for batch, _ in DataLoader(Photographs(images[test], labels[test], False), 128)]
        )
