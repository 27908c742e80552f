"""The cells of a recoverability map: pairs of a target and a cutoff."""

from collections.abc import Iterable

type Cell = tuple[int, int]
"""(k, k_cut): in the paper's question, mode k as predicted from modes 0..k_cut."""

type CellChoice = str | list[Cell]
"""`all`, `representative`, or the cells themselves."""


def chosen_cells(choice: CellChoice, cells: list[Cell]) -> list[Cell]:
    """Those among `cells` that a choice stands for."""
    if choice == "all" or not cells:
        return cells
    if isinstance(choice, str):
        return representative(cells)
    return sorted(set(map(tuple, choice)).intersection(cells))  # type: ignore[arg-type]


def representative(cells: Iterable[Cell]) -> list[Cell]:
    """Up to four cells that lie nearest their cutoff. On the paper's map they are 6|5, 11|10, 15|14 and 20|19."""
    nearest = [(min(modes, key=lambda k: abs(k - k_cut)), k_cut) for k_cut, modes in modes_by_cutoff(cells).items()]
    nearest.sort(key=lambda cell: cell[1])
    return sorted({nearest[max(1, round(share * len(nearest) / 20)) - 1] for share in (6, 11, 15, 20)})


def modes_by_cutoff(cells: Iterable[Cell]) -> dict[int, list[int]]:
    """Group cells by what is observed: [(3, 1), (2, 1)] gives {1: [2, 3]}."""
    modes: dict[int, list[int]] = {}
    for k, k_cut in sorted(cells):
        modes.setdefault(k_cut, []).append(k)
    return modes


def triad_access(k: int) -> int:
    """The lowest cutoff at which two retained modes sum to k (Eq. 40)."""
    return (k + 1) // 2


def scored_cutoffs(top: int, count: int = 48) -> list[int]:
    """Every cutoff below mode `top`, or if they far outnumber `count`, that many, closer together at the low end."""
    if top <= count * 4 / 3:
        return list(range(top))
    return [i + round((top - count) * (i / (count - 1)) ** 2) for i in range(count)]
