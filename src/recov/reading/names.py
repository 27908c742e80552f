"""What an axis is, by its name or by the CF attributes of its coordinate."""

import re
from collections.abc import Mapping
from typing import Any

TIME, SITE, RUN, LATITUDE, VARIABLE, WAVENUMBER = "time", "site", "run", "latitude", "variable", "wavenumber"

_NAMES = {
    TIME: r"n?t{1,2}|ts|t_?(span|vec|eval|grid|star|coordinate)|.*times?|.*time_?(steps?|stamps?|counter|index)"
    r"|time_?\d|steps?|snapshots?|frames?|iter(ation)?s?|cycles?|dates?|(decimal_)?years?|yyyy|yr|months?|mon|mm|days?|dd|doy|dayofyear"
    r"|hours?|hh|minutes?",
    SITE: r"n?(x{1,2}|y{1,2}|z)|[xy]s|[xyz]_?(vec|grid|star|coordinate)|sites?|locations?|space|grid(_?points?)?"
    r"|positions?|lon(gitude)?s?|theta|phi",
    RUN: r"(ensemble|ens)?_?members?(_?id)?|ens(emble)?|runs?(_?id)?|reali[sz]ations?|traj(ectory|ectories)?(_?id)?"
    r"|copy|seeds?|number|rep(licate)?s?|sim(ulation)?s?|trials?",
    LATITUDE: r"lat(itude)?s?",
    VARIABLE: r"var(iable)?s?|components?|channels?|fields?|species|p?lev(el)?s?|layers?|depths?|heights?",
    WAVENUMBER: r"k_?[xyz]|wave_?numbers?(_?[xyz])?|(fourier_?)?modes?|harmonics?|freq(uency|uencies)?(_?[xyz])?",
}
_UNITS = {TIME: r"\w+ since .*", SITE: r"degrees?_?e(ast)?", LATITUDE: r"degrees?_?n(orth)?"}
_CF_AXES = {"T": TIME, "X": SITE, "Y": SITE, "Z": VARIABLE}


def bare(name: str) -> str:
    """Without case, a unit in brackets or enclosing groups."""
    return re.sub(r"[\s-]", "_", re.sub(r"\s*[\[(].*", "", name).rpartition("/")[2].strip().lower())


def role_of(name: str, attrs: Mapping[str, Any] | None = None) -> str:
    """One of the roles above, or nothing."""
    attrs = attrs or {}
    by_units = _matching(_UNITS, str(attrs.get("units", "")).lower())
    by_name = _matching(_NAMES, bare(name)) or _matching(_NAMES, str(attrs.get("standard_name", "")))
    return by_units or by_name or _CF_AXES.get(str(attrs.get("axis")), "")


def _matching(patterns: Mapping[str, str], text: str) -> str:
    return next((role for role, pattern in patterns.items() if re.fullmatch(pattern, text)), "")
