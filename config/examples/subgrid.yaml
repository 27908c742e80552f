# The closure term itself: each retained mode's tendency, less what the retained modes alone give it.
forcings: [8, 32]
target: subgrid_tendency
# Each cutoff has a target of its own, so a snapshot takes eleven times the usual room.
simulation: {snapshots: 256_000}
blocks: {fitting: 216_000, validation: 8000, test: 32_000}
diagnostics: {saturation: [{estimator: equivariant, varied: steps, factors: [1.5]}]}
