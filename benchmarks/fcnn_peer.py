"""The fully convolutional network of Ross et al. (2023), doi:10.1029/2022MS003258, in plain PyTorch.

It predicts `forcing` from `q` in a file that config/examples/quasi_geostrophic.py wrote. The authors train a network
for each layer and pad the last convolution with zeros; here one network predicts both and is periodic throughout.
"""

import argparse
import os
import time
from pathlib import Path

import torch
import xarray as xr
from torch import nn

HIDDEN = [(128, 5), (64, 5), (32, 3), (32, 3), (32, 3), (32, 3), (32, 3)]  # channels, kernel size
EPOCHS, BATCH = 50, 64
TRAIN, TEST = 0.68, 0.2  # the first and the last fraction of the snapshots
PER_LAYER = (0, 2, 3)  # the axes time, y and x


class Network(nn.Sequential):
    """Periodic convolutions whose output has no spatial mean in any layer of the flow."""

    def __init__(self, layers: int) -> None:
        super().__init__()
        previous = layers
        for channels, size in HIDDEN:
            convolution = nn.Conv2d(previous, channels, size, padding="same", padding_mode="circular")
            self.extend([convolution, nn.ReLU(), nn.BatchNorm2d(channels)])
            previous = channels
        self.append(nn.Conv2d(previous, layers, 3, padding="same", padding_mode="circular"))

    def forward(self, q: torch.Tensor) -> torch.Tensor:
        forcing = super().forward(q)
        return forcing - forcing.mean((2, 3), keepdim=True)


def fit(network: Network, q: torch.Tensor, forcing: torch.Tensor, epochs: int) -> None:
    """Adam, its rate falling tenfold after a half, three quarters and seven eighths of the epochs."""
    optimizer = torch.optim.Adam(network.parameters(), 1e-3)
    schedule = torch.optim.lr_scheduler.MultiStepLR(optimizer, [epochs * eighths // 8 for eighths in (4, 6, 7)], 0.1)
    for _ in range(epochs):
        for batch in torch.randperm(len(q)).split(BATCH):
            optimizer.zero_grad()
            nn.functional.mse_loss(network(q[batch]), forcing[batch]).backward()
            optimizer.step()
        schedule.step()


def trained(path: Path, epochs: int = EPOCHS) -> tuple[list[float], float]:
    """Each layer's R on the test block, and the wall seconds that training took."""
    torch.set_num_threads(os.process_cpu_count() or 1)
    torch.manual_seed(0)
    with xr.open_dataset(path, decode_timedelta=False) as data:
        q, forcing = (torch.tensor(data[name].transpose("time", "lev", "y", "x").values) for name in ("q", "forcing"))
    train, test = slice(round(TRAIN * len(q))), slice(round((1 - TEST) * len(q)), None)
    q = (q - q[train].mean(PER_LAYER, keepdim=True)) / q[train].std(PER_LAYER, keepdim=True)
    forcing = forcing / forcing[train].std(PER_LAYER, keepdim=True)

    network = Network(q.shape[1])
    start = time.perf_counter()
    fit(network, q[train], forcing[train], epochs)
    seconds = time.perf_counter() - start

    network.eval()
    with torch.no_grad():
        error = torch.cat([network(batch) for batch in q[test].split(BATCH)]) - forcing[test]
    departure = forcing[test] - forcing[test].mean(0)
    return (1 - error.square().sum(PER_LAYER) / departure.square().sum(PER_LAYER)).tolist(), seconds


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path)
    parser.add_argument("epochs", type=int, nargs="?", default=EPOCHS)
    arguments = parser.parse_args()
    scores, seconds = trained(arguments.file, arguments.epochs)
    for layer, score in enumerate(scores, 1):
        print(f"layer {layer}: R = {score:.4f}")
    print(f"training: {seconds:.1f} s")
