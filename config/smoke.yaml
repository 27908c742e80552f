# Every rule of a Lorenz-96 study, at a tiny size. The scores mean little.
forcings: [8]
estimators: [equivariant, linear, mlp, rewind, triad]
simulation: {members: 12, snapshots: 12000}
blocks: {fitting: 8000, validation: 1000, test: 3000}
equivariant: {width: 8, layers: 1, steps: 200}
mlp: {cells: [[20, 19]], width: 32, steps: 300, batch_size: 128, lbfgs_iterations: 2}
rewind: {cutoffs: 1, particles: 32, levels: 8}
bootstrap_draws: 200
diagnostics:
  cells: [[20, 19]]
  decorrelation: {duration: 1000, longest_lag: 3}
  lyapunov: {duration: 50}
  rff: {rows: 3000, probes: [50, 100], draws: 200}
  saturation:
    - {estimator: equivariant, varied: steps, factors: [2]}
    - {estimator: mlp, varied: snapshots, factors: [0.1]}
robustness: {extra_seeds: 1}
figures: {dpi: 60}
