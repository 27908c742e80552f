"""Two-layer quasi-geostrophic turbulence and its subgrid forcing under three filters.

    uv run --no-project --with pyqg-jax --with xarray --with netCDF4 python config/examples/quasi_geostrophic.py FOLDER

writes sharp.nc, gaussian.nc and diffusive.nc. The flow is the "eddy" configuration of Ross et al. (2023),
doi:10.1029/2022MS003258, at their resolution on a quarter of their area, and the filters are their operators 1 to 3.
"""

import argparse
from collections.abc import Callable, Iterator
from pathlib import Path

import jax
import jax.numpy as jnp
import numpy as np
import xarray as xr
from pyqg_jax.qg_model import QGModel
from pyqg_jax.state import FullPseudoSpectralState
from pyqg_jax.steppers import AB3Stepper, SteppedModel

LENGTH, POINTS, FACTOR = 500e3, 128, 4  # metres; fine points along a side; fine points to a coarse one
SPIN_UP, INTERVAL, SNAPSHOTS = 50_000, 500, 800  # hours, which are also steps; hours; a count

type Coarsening = Callable[[jax.Array], jax.Array]


class TwoLayers(QGModel):
    """pyqg-jax's model with the streamfunction in closed form: nine times faster on a CPU than its linear solver."""

    def _apply_a_ph(self, state: FullPseudoSpectralState) -> jax.Array:
        with jax.ensure_compile_time_eval():
            baroclinic = -1 / (self.wv2 + self.F1 + self.F2)
            barotropic = -self.wv2i
        upper, lower = state.qh
        depth_mean = self.del1 * upper + self.del2 * lower
        return barotropic * depth_mean + baroclinic * (state.qh - depth_mean)


FINE, COARSE = TwoLayers(nx=POINTS, L=LENGTH), TwoLayers(nx=POINTS // FACTOR, L=LENGTH)


def truncated(field: jax.Array, transfer: jax.Array) -> jax.Array:
    """The Fourier modes that the coarse grid holds, each multiplied by `transfer`."""
    half = COARSE.nx // 2
    modes = jnp.fft.rfft2(field, norm="forward")[:, np.r_[:half, -half:0], : half + 1]
    return jnp.fft.irfft2(transfer * modes, norm="forward")


def sharp(field: jax.Array) -> jax.Array:
    """Truncation, then the exponential filter that the coarse model applies at every step."""
    return truncated(field, COARSE.filtr)


def gaussian(field: jax.Array) -> jax.Array:
    """Truncation, then a Gaussian two coarse cells wide."""
    return truncated(field, jnp.exp(-COARSE.wv2 * (2 * COARSE.dx) ** 2 / 24))


def diffusive(field: jax.Array) -> jax.Array:
    """Diffusion by the five-point Laplacian to a width of one coarse cell, then the mean over each coarse cell."""
    laplacian = 2 * jnp.cos(FINE.k * FINE.dx) + 2 * jnp.cos(FINE.l * FINE.dy) - 4
    smooth = jnp.fft.irfft2(jnp.exp(laplacian * FACTOR**2 / 24) * jnp.fft.rfft2(field))
    return smooth.reshape(2, COARSE.ny, FACTOR, COARSE.nx, FACTOR).mean(axis=(2, 4))


def advection(model: QGModel, q: jax.Array) -> jax.Array:
    """The divergence of (u q, v q), with the velocities that `model` derives from q, less the background flow."""
    flow = model.get_full_state(model.create_initial_state(jax.random.key(0)).update(q=q))
    return jnp.fft.irfft2(model.ik * jnp.fft.rfft2(flow.u * q) + model.il * jnp.fft.rfft2(flow.v * q))


@jax.jit(static_argnums=0)
def coarse_fields(coarsen: Coarsening, q: jax.Array) -> tuple[jax.Array, jax.Array]:
    """Coarse potential vorticity, and the forcing to add to its tendency in the coarse model."""
    coarse = coarsen(q)
    return coarse, advection(COARSE, coarse) - coarsen(advection(FINE, q))


def snapshots() -> Iterator[jax.Array]:
    """Fine potential vorticity at every interval after the spin-up."""
    model = SteppedModel(FINE, AB3Stepper(dt=3600.0))
    advance = jax.jit(lambda start: jax.lax.fori_loop(0, INTERVAL, lambda _, now: model.step_model(now), start))
    stepped = model.create_initial_state(jax.random.key(0))
    for hour in range(INTERVAL, SPIN_UP + SNAPSHOTS * INTERVAL + 1, INTERVAL):
        stepped = jax.block_until_ready(advance(stepped))
        if hour % 10_000 == 0:
            flow = FINE.get_full_state(stepped.state)
            energy = jnp.average((flow.u**2 + flow.v**2).mean(axis=(1, 2)) / 2, weights=FINE.Hi)
            print(f"hour {hour:>7,}: kinetic energy {energy:.2e} m2 s-2", flush=True)
        if hour > SPIN_UP:
            yield stepped.state.q


def dataset(fields: list[tuple[jax.Array, jax.Array]]) -> xr.Dataset:
    q, forcing = np.array(fields, np.float32).swapaxes(0, 1)
    dims = ("time", "lev", "y", "x")
    centres = (np.arange(COARSE.nx) + 0.5) * LENGTH / COARSE.nx
    return xr.Dataset(
        {
            "q": (dims, q, {"long_name": "potential vorticity", "units": "s-1"}),
            "forcing": (dims, forcing, {"long_name": "subgrid forcing of potential vorticity", "units": "s-2"}),
        },
        {
            "time": ("time", SPIN_UP + INTERVAL * np.arange(1.0, len(q) + 1), {"units": "hours"}),
            "lev": [1, 2],
            "y": ("y", centres, {"units": "m"}),
            "x": ("x", centres, {"units": "m"}),
        },
    )


def main(folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    records = {sharp: [], gaussian: [], diffusive: []}
    for q in snapshots():
        for coarsen, fields in records.items():
            fields.append(coarse_fields(coarsen, q))
    for coarsen, fields in records.items():
        dataset(fields).to_netcdf(folder / f"{coarsen.__name__}.nc")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    main(parser.parse_args().folder)
