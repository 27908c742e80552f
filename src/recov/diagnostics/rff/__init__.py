"""The residual check by random Fourier features (§IV.3, Appendix B)."""

from typing import Any

TOLERANCE = 0.01


def structure_remains(settings: Any, tolerance: float) -> Any:
    """Eq. 45, for each entry of the RFF check's `significant` and `e_joint` columns."""
    return (settings["significant"] > 0) & (settings["e_joint"] > tolerance)
