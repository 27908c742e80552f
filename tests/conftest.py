import os

os.environ.setdefault("JAX_PLATFORMS", "cpu")
for pool in ("PJRT_NPROC", "OPENBLAS_NUM_THREADS"):  # tests run side by side, one to a core
    os.environ.setdefault(pool, "1")

import pytest  # noqa: E402


@pytest.fixture(scope="session")
def lorenz_runs():
    from recov.systems.integration import advance, sample
    from recov.systems.lorenz96 import Lorenz96

    system = Lorenz96(40, 8.0, 0.01)
    return sample(system, advance(system, system.start("random", 40, 0), 2000), count=1000, stride=100)


@pytest.fixture(scope="session")
def lorenz_blocks(lorenz_runs):
    from recov.blocks import split

    return split(lorenz_runs, fitting=30_000, validation=3000, test=7000)
