# The recipe of "Intrinsic instantaneous coarse-to-fine recoverability in the Lorenz-96 system":
# 840 mlp jobs and full-size diagnostics. It is meant for GPUs. docs/method.md lists what the paper
# leaves open.
device: gpu
simulation: {members: 1, start: paper, burn_in: 2001, snapshots: 5_000_000}
blocks: {fitting: 1_440_000, validation: 360_000, test: 200_000}
mlp:
  cells: all
  width: 1000
  steps: 100_000
  batch_size: 16_384
  learning_rate: 1e-2
  lbfgs_iterations: 300
  exact_gelu: true
diagnostics:
  decorrelation: {duration: 200_000}
  lyapunov: {duration: 5000}
  rff: {rows: 200_000, probes: [8000, 16_000, 24_000], block_rows: 1}
  saturation:
    - {estimator: mlp, varied: snapshots, factors: [0.01, 0.03, 0.1, 0.3, 0.6, 2]}
    - {estimator: mlp, varied: width, factors: [0.03, 0.1, 0.3, 0.6, 2]}
    - {estimator: equivariant, varied: snapshots, factors: [0.01, 0.1]}
    - {estimator: equivariant, varied: width, factors: [0.5, 2]}
    - {estimator: equivariant, varied: steps, factors: [0.25, 4, 16]}
