import jax
import numpy as np
import pytest

from recov.grid import Grid, ring

SHAPES = [(4,), (5,), (9,), (40,), (4, 6), (5, 4), (6, 7), (3, 4, 6)]


@pytest.mark.parametrize("sites", [4, 5, 9, 40])
def test_a_rings_columns_follow_the_definition(sites):
    x, grid = np.random.default_rng(0).normal(size=(3, sites)).astype(np.float32), ring(sites)
    columns = grid.columns(x)
    assert columns.dtype == np.float64 and columns.shape == x.shape
    for k in range(sites // 2 + 1):
        mode = x @ np.exp(-2j * np.pi * np.arange(sites) * k / sites) / np.sqrt(sites)  # Eq. 19
        expected = np.c_[mode.real, mode.imag][:, : 1 if 2 * k % sites == 0 else 2]
        np.testing.assert_allclose(columns[:, grid.shells == k], expected, atol=1e-13)
        np.testing.assert_allclose(grid.complex_modes(columns)[:, k], mode, atol=1e-13)


@pytest.mark.parametrize("shape", SHAPES)
def test_columns_are_orthogonal_coordinates_in_numpy_and_in_jax(shape):
    grid, x = Grid(shape), np.random.default_rng(0).normal(size=(2, 3, *shape))
    columns = grid.columns(x)
    np.testing.assert_allclose(grid.field(columns), x, atol=1e-13)
    np.testing.assert_allclose(grid.basis().T @ grid.basis(), np.eye(grid.size), atol=1e-13)
    np.testing.assert_allclose(jax.jit(grid.columns)(x), columns, atol=1e-5)
    np.testing.assert_allclose(jax.jit(grid.field)(columns), x, atol=1e-5)


@pytest.mark.parametrize(("shape", "lengths"), [((8, 8), None), ((12, 5), None), ((6, 6, 4), (2.0, 1.0, 1.5))])
def test_a_shell_holds_the_energy_of_its_wavevectors(shape, lengths):
    grid, x = Grid(shape, lengths), np.random.default_rng(1).normal(size=shape)
    sides = np.array(lengths or shape)
    k = np.meshgrid(
        *(np.fft.fftfreq(n, 1 / n) * sides.max() / side for n, side in zip(shape, sides, strict=True)), indexing="ij"
    )
    shells = np.floor(np.linalg.norm(k, axis=0) + 0.5).astype(int)
    expected = np.bincount(shells.ravel(), np.abs(np.fft.fftn(x, norm="ortho")).ravel() ** 2)
    np.testing.assert_allclose(grid.sum_by_shell((grid.columns(x) * grid.norms) ** 2), expected, atol=1e-12)
    assert np.all(np.diff(grid.shells) >= 0)
