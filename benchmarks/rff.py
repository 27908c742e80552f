"""The whole RFF check against scikit-learn doing only its ridge regressions, on all cores."""

import time

import numpy as np
from data import triad_residual
from sklearn.kernel_approximation import RBFSampler
from sklearn.linear_model import Ridge
from sklearn.model_selection import KFold, cross_val_predict
from sklearn.preprocessing import scale

from recov import residual_check
from recov.diagnostics.rff.check import PENALTIES

ROWS, PROBES = 20_000, (800, 1600, 2400)
"""A tenth of the paper's."""


def scikit_learn(lengthscale: float, *, together: bool) -> float:
    """`together` passes all penalties as copies of the target, which lets `Ridge` share their Gram matrix."""
    best = 0.0
    for count in PROBES:
        features = RBFSampler(gamma=0.5 / lengthscale**2, n_components=count, random_state=0).fit_transform(points)
        features /= np.sqrt(np.mean(features**2, axis=0))
        for penalties in [PENALTIES] if together else [[penalty] for penalty in PENALTIES]:
            targets = np.tile(residual, len(penalties))
            guess = cross_val_predict(Ridge(np.array(penalties), fit_intercept=False), features, targets, cv=KFold(5))
            errors = np.sum((targets - guess.reshape(targets.shape)) ** 2, axis=0)
            best = max(best, 1 - errors.min() / np.sum(residual**2))
    return best


observed, residual = triad_residual(ROWS)
points, residual = scale(observed.astype(float)), residual.astype(float)
started = time.perf_counter()
check = residual_check(observed, residual, probes=PROBES, lengthscales=1)
ours = time.perf_counter() - started
print(f"recov: {ours:.1f} s, e_joint {check.max_e_joint:.4f}")
for together, name in {False: "one fit a penalty", True: "all penalties in one fit"}.items():
    started = time.perf_counter()
    joint = scikit_learn(check.median_distance, together=together)
    seconds = time.perf_counter() - started
    print(f"scikit-learn, {name}: {seconds:.1f} s, e_joint {joint:.4f}. Ratio: {seconds / ours:.1f}")
