"""The cells of a recoverability map: pairs of a target mode and a cutoff below it."""

from collections.abc import Iterable

Cell = tuple[int, int]
"""(k, k_cut): mode k as predicted from modes 0..k_cut."""

KINDS = {"observation": "fourier_truncation", "target": "fourier_mode"}
"""What is observed and what is predicted, as stores and tables name them."""


def all_cells(sites: int) -> list[Cell]:
    """Every admissible pair (Eq. 23): 210 of them for 40 sites."""
    return [(k, k_cut) for k in range(1, sites // 2 + 1) for k_cut in range(k)]


def representative_cells(sites: int) -> list[Cell]:
    """The near-diagonal pairs of Table 2 (6|5, 11|10, 15|14, 20|19), scaled from 40 sites."""
    modes = {max(1, round(k * (sites // 2) / 20)) for k in (6, 11, 15, 20)}
    return [(k, k - 1) for k in sorted(modes)]


def modes_by_cutoff(cells: Iterable[Cell]) -> dict[int, list[int]]:
    """Group cells by what is observed: [(3, 1), (2, 1)] gives {1: [2, 3]}."""
    modes: dict[int, list[int]] = {}
    for k, k_cut in sorted(cells):
        modes.setdefault(k_cut, []).append(k)
    return modes


def triad_access(k: int) -> int:
    """The lowest cutoff at which two retained modes sum to k (Eq. 40)."""
    return (k + 1) // 2


def scored_cutoffs(top: int) -> list[int]:
    """Every cutoff below mode `top`, or for a large field 48 of them, closer together at the low end."""
    if top <= 64:
        return list(range(top))
    return [i + round((top - 48) * (i / 47) ** 2) for i in range(48)]
