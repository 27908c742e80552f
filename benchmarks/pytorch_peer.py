"""The paper's network in plain PyTorch."""

import timeit

import torch

WIDTH, BATCH = 1000, 16_384


def step_seconds(k_cut: int, device: str = "cpu") -> float:
    """One Adam step at the paper's width and batch."""
    network = torch.nn.Sequential(torch.nn.Linear(2 * k_cut + 1, WIDTH), torch.nn.GELU(), torch.nn.Linear(WIDTH, 2))
    optimizer = torch.optim.Adam(network.to(device).parameters(), 1e-2)
    observed, target = torch.randn(BATCH, 2 * k_cut + 1, device=device), torch.randn(BATCH, 2, device=device)

    steps = 5 if device == "cpu" else 500

    def train() -> None:
        for _ in range(steps):
            optimizer.zero_grad()
            loss = torch.nn.functional.mse_loss(network(observed), target)
            loss.backward()
            optimizer.step()
        loss.item()  # waits for the device

    return min(timeit.repeat(train, number=1, repeat=4)) / steps
