import os

os.environ.setdefault("JAX_PLATFORMS", "cpu")
os.environ.setdefault("MPLBACKEND", "agg")
for pool in ("PJRT_NPROC", "OPENBLAS_NUM_THREADS"):  # tests run side by side, one to a core
    os.environ.setdefault(pool, "1")

import pytest  # noqa: E402

LONGEST_FILES = ["cli", "reruns", "workflow", "slurm", "examples", "faults", "memory"]


def pytest_collection_modifyitems(items):
    """The longest files start first, so that no core idles at the end."""
    places = {f"test_{name}": place for place, name in enumerate(LONGEST_FILES)}
    items.sort(key=lambda item: places.get(item.path.stem, len(places)))


@pytest.fixture(scope="session")
def lorenz_runs():
    from recov.systems.integration import advance, sample
    from recov.systems.lorenz96 import Lorenz96

    system = Lorenz96(40, 8.0, 0.01)
    return sample(system, advance(system, system.start("random", 40, 0), 2000), count=1000, stride=100)


@pytest.fixture(scope="session")
def lorenz_data(lorenz_runs):
    from fitting import lorenz96, prepared

    return prepared(lorenz_runs, 30_000, 3000, 7000, system=lorenz96(40))
