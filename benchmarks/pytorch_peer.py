"""The paper's network in plain PyTorch."""

import timeit

import torch

WIDTH, BATCH = 1000, 16_384


def step_seconds(k_cut: int) -> float:
    """One Adam step at the paper's width and batch."""
    network = torch.nn.Sequential(torch.nn.Linear(2 * k_cut + 1, WIDTH), torch.nn.GELU(), torch.nn.Linear(WIDTH, 2))
    optimizer = torch.optim.Adam(network.parameters(), 1e-2)
    observed, target = torch.randn(BATCH, 2 * k_cut + 1), torch.randn(BATCH, 2)

    def step() -> None:
        optimizer.zero_grad()
        torch.nn.functional.mse_loss(network(observed), target).backward()
        optimizer.step()

    return min(timeit.repeat(step, number=5, repeat=4)) / 5
