import jax
import numpy as np
import pytest
from jax.test_util import check_grads

from recov import fourier
from recov.estimators import gated, ring


@pytest.mark.parametrize("sites", [258, 259])
def test_the_fft_is_the_orthonormal_basis(sites):
    columns = np.random.default_rng(0).normal(size=(sites, 3)).astype(np.float32)
    basis = fourier.orthonormal_basis(sites)
    np.testing.assert_allclose(ring.on_grid(columns), basis @ columns, atol=1e-5)
    np.testing.assert_allclose(ring.as_columns(columns), basis.T @ columns, atol=1e-5)


@pytest.mark.parametrize(("sites", "spacing"), [(9, 1), (4, 3), (3, 5)])
def test_convolution_and_the_written_gradients(sites, spacing):
    rng = np.random.default_rng(0)
    h, local, mix = (rng.normal(size=shape) for shape in [(sites, 2, 3), (sites, 2, 5), (14, 4)])
    expected = np.concatenate([np.roll(h, spacing, 0), h, np.roll(h, -spacing, 0), local], axis=-1) @ mix
    with jax.enable_x64(True):
        np.testing.assert_allclose(ring.convolve(h, local, mix, spacing), expected)
        check_grads(lambda *given: gated.gate(ring.convolve(*given, spacing)), (h, local, mix), 1, modes=["rev"])
