"""Decide what each axis is: by the options, then by names, then by the convention (run, time, sites)."""

import math
import re
from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from recov.errors import InputError
from recov.grid import Grid
from recov.options import option, option_set
from recov.reading import edges
from recov.reading.choosing import axis_named
from recov.reading.names import LATITUDE, RUN, SITE, TIME, VARIABLE, WAVENUMBER
from recov.reading.stored import FEWEST_SITES, MOST_SITES, Stored
from recov.snapshots import MOST_VALUES_IN_SNAPSHOT

FILES, BY = "files", "by"
ROLE_OF_OPTION = {
    "time_axis": TIME,
    "site_axis": SITE,
    "bounded": SITE,
    "run_axis": RUN,
    "variable_axis": VARIABLE,
    "by": BY,
}
ASKED, ASSUMED = "as asked", "by convention"
WORDS = {TIME: "is time", SITE: "holds sites", RUN: "holds runs", VARIABLE: "holds variables", BY: "holds positions"}
MOST_DIMENSIONS = 3


class Axis(NamedTuple):
    number: int
    name: str
    """As an option takes it."""
    role: str
    why: str
    bounded: bool = False


def axes_of(array: Stored, asked: dict[str, Sequence[str]], *, one_of_several: bool) -> list[Axis]:
    """`asked` has the axes that each option names. Those of length 1 are left out, unless they are time or asked."""
    by_files, coordinates = FILES in asked["time_axis"], [array.coordinate(axis) for axis in range(len(array.shape))]
    names = [own.name or str(axis) for axis, own in enumerate(coordinates)]
    found: dict[int, Axis] = {}

    def assign(axis: int, role: str, why: str, *, bounded: bool = False) -> None:
        found[axis] = Axis(axis, names[axis], role, why, bounded)

    def having(role: str) -> list[int]:
        return sorted(axis for axis in found if found[axis].role == role)

    def left(*roles: str) -> list[int]:
        long = [axis for axis, size in enumerate(array.shape) if size != 1 and axis not in found]
        return [axis for axis in long if not roles or coordinates[axis].role in roles]

    for key, role in ROLE_OF_OPTION.items():
        for axis in (axis_named(array, name, key) for name in asked[key] if name != FILES or role != TIME):
            if axis in found and found[axis].role != role:
                raise InputError(f"{option(key)} names axis {names[axis]}, which another option names too.")
            assign(axis, role, ASKED, bounded=key == "bounded")
    if spectral := left(WAVENUMBER):
        raise InputError(
            f"its axis {names[spectral[0]]!r} holds Fourier coefficients, and not values on a grid. Transform them to "
            f"the grid first. If they are values on a grid, add {option_set('site_axis', names[spectral[0]])}."
        )
    for role in (TIME, RUN, SITE):
        if not asked[f"{role}_axis"]:
            for axis in left(role)[: None if role == SITE else 1]:
                assign(axis, role, "by its name")

    instant = [axis for axis, own in enumerate(coordinates) if own.role == TIME and array.shape[axis] == 1]
    if not having(TIME) and instant and (by_files or len(left("")) + bool(having(SITE)) < 2):
        assign(instant[0], TIME, "by its name")
    if not having(SITE) and (free := left("") or left(VARIABLE)):
        assign(free[-1], SITE, ASSUMED)
    if not having(TIME) and not by_files and (free := left("")):
        assign(free[-1], TIME, ASSUMED)
    if not having(RUN) and (free := left("")) and free[0] < min(having(TIME), default=0) < min(having(SITE)):
        assign(free[0], RUN, ASSUMED)

    has_time = array.coordinates[None].role == TIME or having(TIME)
    if not any(array.shape[axis] != 1 for axis in having(TIME)) and not (one_of_several and (has_time or by_files)):
        raise InputError(
            f"it is too short: its shape is {array.shape}, which is one instant, and a map needs many snapshots. "
            f"If each file holds one, name them all, with {option_set('time_axis', FILES)}."
        )
    if unknown := left():
        raise InputError(_unknown(array, unknown[0], names, [names[axis] for axis in having(SITE)]))
    if not 1 <= len(having(SITE)) <= MOST_DIMENSIONS:
        raise InputError(f"its shape is {array.shape}. Name one to three axes of space with {option('site_axis')}.")
    return [found[axis] for axis in sorted(found)]


def oriented(array: Stored, axes: Sequence[Axis]) -> Stored:
    """A (run, time, *space) view. Any axis of variables or positions must have one index in view."""
    said = "; ".join(f"axis {axis.name} {WORDS[axis.role]} ({axis.why})" for axis in axes)
    numbers = {role: [one.number for one in axes if one.role == role] for role in WORDS}
    for axis in axes:
        size, labels = array.shape[axis.number], array.coordinate(axis.number).values
        if axis.role == SITE and labels is not None and labels.dtype.kind in "fiu" and size >= FEWEST_SITES:
            array = _on_even_grid(array, axis, labels)
    field = array.ordered([*(next(iter(numbers[role]), None) for role in (RUN, TIME)), *numbers[SITE]])
    return field.noting(f"Its {said}.")


def grid_of(field: Stored, sites: Sequence[Axis], variables: int) -> Grid:
    """The sides' lengths come from the coordinates, if every axis has one."""
    shape, coordinates = field.shape[2:], [field.coordinate(2 + number) for number in range(len(sites))]
    grid = Grid(shape, None, tuple(number for number, axis in enumerate(sites) if axis.bounded), variables)
    places = [own.values for own in coordinates if own.values is not None and own.values.dtype.kind in "fiu"]
    if len(sites) == 1 or len(places) < len(sites):
        return grid
    if len({_unit(own.units) for own in coordinates} - {""}) > 1:
        units = ", ".join(f"{own.name} is in {own.units}" for own in coordinates)
        raise InputError(f"shells need one unit of length, but {units}. Convert them, or use {option('by')}.")
    steps = [np.abs(np.diff(own.astype(float))) for own in places]
    steps = [np.minimum(own, np.abs(360 - own)) if np.median(own) < 30 else own for own in steps]  # longitudes wrap
    spacings = [own.mean() if axis.bounded else np.median(own) for own, axis in zip(steps, sites, strict=True)]
    if not all(spacings):
        return grid
    sides = np.multiply(spacings, shape) / np.multiply(spacings, shape).max()
    grid = replace(grid, lengths=tuple(1 / _simplest(1 / side) for side in sides))
    if np.hypot.reduce(shape / sides) > 2 * MOST_SITES:
        raise InputError(
            f"its sides differ {1 / sides.min():.3g} times in length, which puts its shells past the limit of "
            f"{MOST_SITES:,}. If the coordinates have unlike units, convert them. Or use {option('by')}."
        )
    return grid


def require_size(shape: Sequence[int], variables: int = 1) -> None:
    sites = " × ".join(f"{size:,}" for size in shape)
    if not all(FEWEST_SITES <= size <= MOST_SITES for size in shape):
        raise InputError(
            f"it has {sites} sites, and the limits are {FEWEST_SITES} to {MOST_SITES:,}. "
            f"If its axes were misread, name them with {option('time_axis')} and {option('site_axis')}."
        )
    if math.prod(shape) * variables > MOST_VALUES_IN_SNAPSHOT:
        raise InputError(
            f"{sites} sites{f' of {variables} variables' if variables > 1 else ''} are past the limit of "
            f"{MOST_VALUES_IN_SNAPSHOT:,} values in a snapshot. Take a box with {option('slice')} or "
            f"{option('select')}, and {option('bounded')}; or map each plane or line with {option('by')}."
        )


def _unit(text: str) -> str:
    """One spelling for each."""
    word = re.split(r"[_\s]", text.lower())[0].removesuffix("s")
    return re.sub(r"met(er|re)$", "m", re.sub(r"^deg.*", "degree", word)).replace("kilo", "k")


def _simplest(ratio: float) -> float:
    """Stored coordinates are rounded, and that must not move a wavevector across the edge of a shell."""
    near = float(Fraction(ratio).limit_denominator(100))
    return near if math.isclose(near, ratio, rel_tol=1e-4) else float(ratio)


def _on_even_grid(array: Stored, axis: Axis, positions: np.ndarray) -> Stored:
    """Sites keep their order if it goes once around, in either direction and from any start."""
    order = np.argsort(positions, kind="stable")
    if axis.why != ASKED and not edges.evenly_spaced(np.unique(positions), within=0.2):
        raise InputError(
            f"its coordinate {axis.name!r} is not evenly spaced, which Fourier modes need. "
            f"If the sites are, confirm that with {option_set('site_axis', axis.name)}."
        )
    if set(np.diff(order) % len(order)) in ({1}, {len(order) - 1}) or len(set(positions)) < len(order):
        return array
    return array.along(axis.number, order).noting(f"The sites were sorted by {axis.name}.")


def _unknown(array: Stored, axis: int, names: Sequence[str], sites: Sequence[str]) -> str:
    name, own = names[axis], array.coordinate(axis)
    middle = array.shape[axis] // 2
    choices = {
        "": f"{option_set('run_axis', name)} if it holds runs of one system",
        SITE: f"{option_set('site_axis', *sorted([name, *sites], key=names.index))} if it is an axis of space",
        VARIABLE: f"{option_set('variable_axis', name)} if it holds variables or layers",
        LATITUDE: f"{option_set('by', name)} for a map at each position",
    }
    if not sites:
        return f"its axis {name} is not known to be a ring. If it is one, add {option_set('site_axis', name)}."
    if own.role == LATITUDE:
        choices[LATITUDE] += f", or {option_set('bounded', name)} for the plane"
    if own.role == VARIABLE:
        choices[VARIABLE] += f", or {option_set('by', name)} for a map of each"
    if own.role in choices and own.role:
        choices = {own.role: choices[own.role]}
    one = option_set("select", f"{name}={middle if own.values is None else own.values[middle]!s}")
    return (
        f"axis {name} of its shape {array.shape} is not known to be time, sites or runs. "
        f"Add {', or '.join(choices.values())}, or {one} to take just one."
    )
