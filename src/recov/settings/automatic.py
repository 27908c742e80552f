"""Settings whose value, if left at `auto`, follows the system."""

import copy
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from pydantic import TypeAdapter, ValidationError

from recov.settings.fields import Count

BLOCK_SHARES = {"fitting": 0.78, "validation": 1 / 16, "test": 1 / 8}
"""Of the snapshots, for a system that suggests their number. The rest leaves room for gaps."""
KEYS = (
    *(f"simulation.{key}" for key in ("sites", "time_step", "stride", "burn_in", "members", "snapshots")),
    "size_to_data",
    *(f"blocks.{key}" for key in BLOCK_SHARES),
    "diagnostics.decorrelation.duration",
    "diagnostics.decorrelation.longest_lag",
    "diagnostics.lyapunov.duration",
)


def filled(config: Mapping[str, Any], system: Any) -> dict[str, Any]:
    """A key with no suggestion is left out, and so gets the model's default, which is Lorenz-96's."""
    config = overlaid({}, config)
    for key in KEYS:
        section, name = _section(config, key)
        if section.get(name) == "auto":
            del section[name]

    def suggest(key: str, value: Any) -> Any:
        section, name = _section(config, key)
        return section.setdefault(name, value)

    try:
        count = TypeAdapter(Count).validate_python
        suggestions = replace(system, sites=count(suggest("simulation.sites", system.usual_sites))).suggestions()
        for key, value in suggestions.items():
            suggest(key, value)
        for name, share in BLOCK_SHARES.items() if "simulation.snapshots" in suggestions else ():
            suggest(f"blocks.{name}", max(100, int(share * count(config["simulation"]["snapshots"]))))
    except ValidationError, KeyError, TypeError:
        pass  # the model names the bad value
    return config


def overlaid(base: Mapping[str, Any], changes: Mapping[str, Any]) -> dict[str, Any]:
    """Sections merge, and anything else is replaced whole."""
    merged = {key: overlaid({}, value) if isinstance(value, Mapping) else value for key, value in base.items()}
    for key, value in changes.items():
        before = merged.get(key)
        merged[key] = (
            overlaid(before if isinstance(before, Mapping) else {}, value)
            if isinstance(value, Mapping)
            else copy.copy(value)
        )
    return merged


def _section(config: dict[str, Any], key: str) -> tuple[dict[str, Any], str]:
    *path, name = key.split(".")
    for part in path:
        config = config.setdefault(part, {})
        if not isinstance(config, dict):
            return {}, name
    return config, name
