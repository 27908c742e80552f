"""How often `R_low` exceeds a known R, on Gaussian, intermittent and slowly mixing fields.

Usage: python benchmarks/intervals.py [SEEDS]. `triad` can find all of the planted dependence, so its bound is tight.
"""

import sys

import numpy as np
from scipy.signal import lfilter

import recov

SNAPSHOTS, SITES, SHARE = 10_000, 8, 0.5
FIELDS = {
    "Gaussian": (0, 0),
    "Intermittent": (0, 0.995),
    "Intermittent, briefly": (0, 0.95),
    "Slowly mixing": (0.98, 0),
    "Both": (0.9, 0.99),
}
"""The correlation from one snapshot to the next of the modes, and of the logarithm of the noise's variance."""


def steady(rng: np.random.Generator, persistence: float, *shape: int) -> np.ndarray:
    noise = rng.normal(size=(SNAPSHOTS, *shape))
    noise[1:] *= np.sqrt(1 - persistence**2)
    return lfilter([1], [1, -persistence], noise, axis=0)


def field(seed: int, of_modes: float, of_variance: float) -> np.ndarray:
    """R(2 | 1) is `SHARE`."""
    rng = np.random.default_rng(seed)
    modes = steady(rng, of_modes, SITES // 2 + 1, 2) @ [1, 1j] / np.sqrt(2)
    variance = np.exp(steady(rng, of_variance) - 0.5) if of_variance else 1
    modes[:, 2] = np.sqrt(SHARE / 2) * modes[:, 1] ** 2 + np.sqrt((1 - SHARE) * variance) * modes[:, 2]
    return np.fft.irfft(modes, SITES)


def lower_ends(seeds: range, of_modes: float, of_variance: float) -> np.ndarray:
    """(seeds, 2): R and R_low of the planted cell."""
    maps = (
        recov.recoverability_map(field(seed, of_modes, of_variance), estimators=["linear", "triad"]) for seed in seeds
    )
    return np.vstack([one.table.query("estimator == 'best' and k == 2 and k_cut == 1")[["R", "R_low"]] for one in maps])


if __name__ == "__main__":
    count = int(sys.argv[1]) if len(sys.argv) > 1 else 200
    for name, persistences in FIELDS.items():
        score, low = lower_ends(range(count), *persistences).T
        print(
            f"{name}: above {SHARE} in {np.sum(low > SHARE)} of {count}; median R - R_low {np.median(score - low):.3f}"
        )
