# Observe every m-th site of Lorenz-96, or averages over boxes of m sites, and recover the rest of the field.
forcings: [8]
target: rest
cases:
  sites: {observation: sites}
  boxes: {observation: boxes}
simulation: {snapshots: 256_000}
blocks: {fitting: 216_000, validation: 8000, test: 32_000}
diagnostics: {saturation: [{estimator: equivariant, varied: steps, factors: [1.5]}]}
