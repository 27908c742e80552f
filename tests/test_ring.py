import jax
import numpy as np
import pytest
from jax.test_util import check_grads

from recov.estimators import ring, training
from recov.grid import Grid


@pytest.mark.parametrize("sites", [258, 259])
def test_the_fft_is_the_orthonormal_basis(sites):
    columns = np.random.default_rng(0).normal(size=(sites, 3)).astype(np.float32)
    basis = Grid((sites,)).basis()
    np.testing.assert_allclose(ring.on_grid(columns), basis @ columns, atol=1e-5)
    np.testing.assert_allclose(ring.as_columns(columns), basis.T @ columns, atol=1e-5)


@pytest.mark.parametrize(("sites", "spacing"), [(9, 1), (4, 3), (3, 5)])
def test_convolution_and_the_written_gradients(sites, spacing):
    rng = np.random.default_rng(0)
    h, local, mix = (rng.normal(size=shape) for shape in [(3, sites, 2), (sites, 2), (14, 4)])
    features = [np.roll(h, spacing, 1), h, np.roll(h, -spacing, 1), [np.roll(local, 2 - i, 0) for i in range(5)]]

    def layer(h, local, mix):
        return ring.convolve(h, [ring.neighbours(local, 5)], mix, spacing)

    with jax.enable_x64(True):
        np.testing.assert_allclose(layer(h, local, mix), np.einsum("cd,csb->dsb", mix, np.concatenate(features)))
        check_grads(lambda *given: training.gate(layer(*map(jax.numpy.asarray, given)), 0), (h, local, mix), 1, ["rev"])
