"""Recoverability maps: how much of a fine Fourier mode the coarse modes determine."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from recov.api import inspect as inspect
    from recov.api import recoverability_map as recoverability_map
    from recov.diagnostics.rff.check import residual_check as residual_check
    from recov.errors import RecovError as RecovError
    from recov.storage.predictors import load_predictor as load_predictor

_HOMES = {
    "RecovError": "errors",
    "inspect": "api",
    "load_predictor": "storage.predictors",
    "recoverability_map": "api",
    "residual_check": "diagnostics.rff.check",
}
__all__ = sorted(_HOMES)


def __getattr__(name: str) -> Any:
    """Import on first use, so that `import recov` loads neither JAX nor the file and plot libraries."""
    if name not in _HOMES:
        raise AttributeError(f"module 'recov' has no attribute {name!r}")
    return getattr(import_module(f"recov.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
