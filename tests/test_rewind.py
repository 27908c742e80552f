import numpy as np
import pytest
from fitting import fitted

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def rewound(lorenz_data):
    summary, blocks = lorenz_data
    blocks = blocks._replace(validation=blocks.validation[:200], test=blocks.test[:1000])
    base, network = fitted("equivariant", (summary, blocks), [(20, 19)], width=8, layers=2, steps=400)
    return blocks, network, *fitted("rewind", (summary, blocks), [(20, 19)], base.models[0], particles=64, levels=16)


def test_the_highest_mode_is_all_but_determined(rewound):
    _, network, _, scores = rewound
    assert network.test[0] < 0.9 and scores.test[0] > 0.99


def test_a_prediction_depends_on_its_own_observation_alone(rewound):
    predict, observed = rewound[2].standardised, rewound[0].test[:20].observed(19)
    np.testing.assert_allclose(predict(observed[::-1].copy(), 19, [20])[::-1], predict(observed, 19, [20]), atol=1e-5)


def test_states_far_off_the_attractor_get_finite_predictions(rewound):
    assert np.isfinite(rewound[2].standardised(30 * rewound[0].test[:8].observed(19), 19, [20])).all()
