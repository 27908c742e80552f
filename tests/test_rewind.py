import numpy as np
import pytest

from recov import estimators
from recov.fitting import fit_and_score

NETWORK = {"width": 8, "layers": 2, "steps": 400, "batch_size": 40, "learning_rate": 8e-3, "seed": 0}
SAMPLER = {"forcing": 8.0, "time_step": 0.01, "particles": 64, "levels": 16, "seed": 0}


@pytest.fixture(scope="module")
def fitted(lorenz_blocks):
    blocks = lorenz_blocks._replace(validation=lorenz_blocks.validation[:200], test=lorenz_blocks.test[:1000], memory=1)
    base, network = fit_and_score("equivariant", NETWORK, blocks, [(20, 19)])
    return blocks, network, *fit_and_score("rewind", SAMPLER | {"base": base}, blocks, [(20, 19)])


def test_the_highest_mode_is_all_but_determined(fitted):
    _, network, _, rewound = fitted
    assert network.test[0] < 0.9 and rewound.test[0] > 0.99


def test_a_prediction_depends_on_its_own_observation_alone(fitted):
    blocks, _, model, _ = fitted
    predict, observed = estimators.predictor("rewind", model, blocks.question), blocks.test[:20, :39]
    np.testing.assert_allclose(predict(observed[::-1].copy(), [20])[0][::-1], predict(observed, [20])[0], atol=1e-5)


def test_states_far_off_the_attractor_get_finite_predictions(fitted):
    blocks, _, model, _ = fitted
    assert np.isfinite(estimators.predictor("rewind", model, blocks.question)(30 * blocks.test[:8, :39], [20])).all()
