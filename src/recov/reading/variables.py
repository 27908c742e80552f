"""Choose the field among a file's arrays, and the part of it that was asked for."""

from collections.abc import Sequence

from recov.errors import InputError
from recov.options import option
from recov.reading.coordinates import FEWEST_SITES, role_of
from recov.reading.stored import Stored


def chosen(arrays: Sequence[Stored], variable: str | None, key: str = "variable") -> Stored:
    numeric = [array for array in arrays if array.dtype.kind in "fiuc"]
    if variable is not None and all(array.name for array in arrays):
        exact = [array for array in numeric if array.name == variable.strip("/")]
        fields = exact or [array for array in numeric if array.name.rpartition("/")[2] == variable]
        if not fields:
            raise InputError(f"it has no numeric variable {variable!r}, for {option(key)}. It has {_listed(arrays)}.")
    else:
        fields = [array for array in numeric if sum(size >= FEWEST_SITES for size in array.shape) >= 2]
        fields = [array for array in fields if len(fields) == 1 or not _is_mesh(array)]
        fields = fields or [array for array in numeric if len(arrays) == 1 or not array.name]
        if not fields:
            raise InputError(f"it has no array of numbers with both a time and a site axis. It has {_listed(arrays)}.")
    if len(fields) > 1:
        raise InputError(f"it has several fields: {_listed(fields)}. Choose one with {option(key)}.")
    [field] = fields
    return field.noting(f"The variable is {field.name!r}.") if field.name else field


def sliced(array: Stored, text: str | None) -> Stored:
    """Apply an index in NumPy's notation, such as `1000:, 0, ::2`, to the axes as stored."""
    try:
        if text and "..." in text:
            text = text.replace("...", ",".join(":" * (len(array.shape) - text.count(","))), 1)
        parts = [[int(n) if n.strip() else None for n in part.split(":")] for part in text.split(",")] if text else []
        for axis, part in reversed(list(enumerate(parts))):
            index = slice(*part) if len(part) > 1 else part[0]
            if index is None or (isinstance(index, slice) and (index.step or 1) < 0):
                raise ValueError("each entry is an integer or start:stop:step, with a positive step")
            if axis >= len(array.shape):
                raise ValueError("there are more entries than axes")
            if isinstance(index, int) and not -array.shape[axis] <= index < array.shape[axis]:
                raise ValueError(f"axis {axis} has no index {index}")
            array = array.along(axis, index)
    except (TypeError, ValueError) as error:
        raise InputError(f"{option('slice')} {text!r} does not suit its shape {array.source.shape}: {error}.") from None
    return array


def _is_mesh(array: Stored) -> bool:
    """A coordinate that was repeated along the other axis, as `meshgrid` does."""
    if len(array.shape) != 2 or not role_of(array.name):
        return False
    corner = array.along(0, slice(8)).along(1, slice(8)).read()
    return bool((corner == corner[:1]).all() or (corner == corner[:, :1]).all())


def _listed(arrays: Sequence[Stored]) -> str:
    shown = [f"{array.name!r} {array.shape} {array.dtype.name}".removeprefix("'' ") for array in arrays[:12]]
    return ", ".join(shown) + (", …" if len(arrays) > 12 else "") or "no arrays (object arrays are never unpickled)"
