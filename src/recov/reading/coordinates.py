"""Recognise coordinates, by name and by value."""

import re

import numpy as np

FEWEST_SITES, MOST_SITES = 4, 4096
TIME, SITE, MEMBER = "time", "site", "member"

_NAMES = {
    TIME: r"n?t{1,2}|ts|t_?(span|vec|eval|grid|star|coordinate)|.*times?|.*time_?(steps?|stamps?|counter|index)"
    r"|steps?|snapshots?|frames?|iter(ation)?s?|days?|dates?|hours?|cycles?",
    SITE: r"n?x{1,2}|xs|x_?(vec|grid|star|coordinate)|sites?|locations?|space|grid(_?points?)?|positions?"
    r"|lon(gitude)?s?|theta|phi",
    MEMBER: r"(ensemble_?)?members?(_?id)?|ens(emble)?|runs?(_?id)?|reali[sz]ations?|traj(ectory|ectories)?(_?id)?"
    r"|copy|seeds?",
}


def role_of(name: str) -> str:
    """`time`, `site`, `member`, or nothing. Case, a unit in brackets and enclosing groups are ignored."""
    bare = re.sub(r"\s*[\[(].*", "", name).rpartition("/")[2].strip().lower()
    bare = re.sub(r"[\s-]", "_", bare)
    return next((role for role, pattern in _NAMES.items() if re.fullmatch(pattern, bare)), "")


def evenly_spaced(values: np.ndarray, within: float = 0.02) -> bool:
    """Whether nearly all steps are one and the same, as in an index, a grid or a clock that restarts."""
    steps = np.diff(np.real(values).astype(float))
    usual = np.median(steps) if len(steps) >= FEWEST_SITES - 1 else 0
    return bool(usual != 0 and np.mean(np.abs(steps - usual) <= within * abs(usual)) > 0.9)


def is_coordinate(values: np.ndarray) -> bool:
    """Evenly spaced, or long and never falling."""
    real = np.real(values).astype(float)
    return evenly_spaced(real) or bool(len(real) >= 50 and real[-1] > real[0] and np.all(np.diff(real) >= 0))
