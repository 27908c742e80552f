# The closure term itself: each retained mode's tendency, less what the retained modes alone give it.
forcings: [8, 32]
target: subgrid_tendency
# Each cutoff has a target of its own to compute, so this takes a quarter of the default's snapshots.
simulation: {snapshots: 256_000}
blocks: {fitting: 216_000, validation: 8000, test: 32_000}
diagnostics: {saturation: [{estimator: equivariant, varied: steps, factors: [1.5]}]}
