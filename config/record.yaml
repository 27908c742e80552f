# The tightest maps: a larger network, refined at the highest cutoffs by running the equations backwards.
# docs/record/README.md has the results.
seed: 2027
estimators: [equivariant, rewind, triad]
simulation: {snapshots: 2_048_000}
# rewind spends milliseconds on each snapshot that it scores.
blocks: {fitting: 2_000_000, validation: 4000, test: 20_000}
equivariant: {width: 20, layers: 14, steps: 60_000, batch_size: 96, learning_rate: 3e-3}
rewind: {cutoffs: 5, particles: 128, levels: 64}
diagnostics: {saturation: []}
