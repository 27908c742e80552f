# The default study, and the reference for every setting. Other configs overlay this one and hold
# only what differs. `python -m recov.settings.reference` prints it from the settings model.
# A value of auto follows the system, or the question.

# lorenz96, two_scale, kuramoto_sivashinsky, kolmogorov, or FILE.py:FUNCTION. See docs/questions.md.
system: lorenz96

# Of the system, such as {length: 100}.
parameters: {}

# The values of F, for lorenz96 and two_scale, unless `parameters` has a forcing. Each is one dataset.
# `default` is the system's own.
forcings: [8.0, 16.0, 32.0, 64.0]

# What a predictor is told: fourier_truncation, sites, boxes, gaussian or shell_energy.
observation: fourier_truncation

# What it predicts: fourier_mode, rest, subgrid_tendency, subgrid_stress, shell_energy or given.
target: fourier_mode

# Modes in each shell, for shell_energy.
shell_width: 1

# Of the ensemble's starts, the training, the bootstrap and the probes.
seed: 0

# Your own files, in place of a system: {label: {files: [run1.nc, run2.nc]}}. An entry also takes the
# options that say how `recov map` reads them, such as variable and time_axis. See docs/your-data.md.
data: {}

# Which to fit; `best` is chosen among them, cell by cell. For the default study, `auto` is [equivariant,
# linear, mlp, triad]. docs/questions.md has the choice for other questions.
estimators: auto

# For networks and the RFF check. `auto` takes a GPU if there is one; `gpu` fails if not.
device: auto

# CPU threads of each fit and RFF job. Jobs side by side use cores better than threads do.
threads: 1

# The least time between checkpoints of a simulation or a fit.
checkpoint_seconds: 30.0

# The system's trajectories.
simulation:
  # N, along each axis.
  sites: auto  # 40 for Lorenz-96
  # Of the integrator.
  time_step: auto  # 0.01 for Lorenz-96
  # Steps between snapshots.
  stride: auto  # 100 for Lorenz-96
  # Steps discarded at the start of each member.
  burn_in: auto  # 2000 for Lorenz-96
  # Independent runs, integrated side by side.
  members: auto  # 128 for Lorenz-96
  # Over all members.
  snapshots: auto  # 1024000 for Lorenz-96
  # `random` draws N(0, 1) values. `paper` is Eq. 13, for one member of Lorenz-96.
  start: random

# Let a simulation's blocks, estimators and network sizes follow how much it holds, as in `recov map`. Those
# of files always do.
size_to_data: auto  # false for Lorenz-96

# The three blocks, which never share a stretch of trajectory.
blocks:
  # Snapshots that set the scaling and the weights.
  fitting: auto  # 936000 for Lorenz-96
  # Snapshots that choose checkpoints, penalties and the `best` estimator.
  validation: auto  # 24000 for Lorenz-96
  # Snapshots that only score.
  test: auto  # 64000 for Lorenz-96

# Affine least squares (Appendix C). It has no settings.
linear: {}

# Regression on products of modes.
triad:
  # A mode gets its cubic products up to the cutoff at which they would outnumber this. 0 for none.
  cubic_terms: 48
  # Higher modes are skipped: the cost grows as the cube of this.
  highest_mode: 64

# One shift-equivariant network for all cells of a dataset.
equivariant:
  # Channels at each site.
  width: 16
  # Refinements of the running guess.
  layers: 9
  # AdamW steps. More steps give tighter maps.
  steps: 8000
  # Snapshots in a step, each seen at one cutoff.
  batch_size: 40
  # The peak rate.
  learning_rate: 0.008

# One fully connected network, for shell energies and for dependence that breaks shift symmetry.
dense:
  # Units in each of its three layers.
  width: 64
  # AdamW steps.
  steps: 8000
  # Snapshots in a step.
  batch_size: 256
  # The peak rate.
  learning_rate: 0.003

# The paper's network, one for each cell.
mlp:
  # One job each: a list of [k, k_cut], `all`, or `representative` for the four of Table 2.
  cells: representative
  # Units in the hidden layer.
  width: 256
  # Adam steps.
  steps: 20000
  # Snapshots in a step.
  batch_size: 512
  # Where the cosine decay starts.
  learning_rate: 0.005
  # Where it ends.
  final_learning_rate: 0.0001
  # Full-batch iterations after Adam, kept only if validation improves.
  lbfgs_iterations: 0
  # The erf form of GELU, as in PyTorch, in place of the faster tanh form.
  exact_gelu: false

# For Lorenz-96: sampling of the highest modes by running the equations backwards. Only if named.
rewind:
  # How many of the highest cutoffs to serve, with one job each.
  cutoffs: 4
  # Candidate states for each snapshot. Above 128, it is rounded down to a multiple of that.
  particles: 128
  # Rounds of weighing and moving them, each looking further back in time.
  levels: 48

# Several datasets in one study, each as its changes to these settings: {long: {simulation: {sites: 160}}}.
cases: {}

# Resamples of the test block behind every interval.
bootstrap_draws: 1000

# The ε of Eq. 41.
onset_thresholds: [0.01, 0.05]

# Checks of the data and of the fits.
diagnostics:
  # Where the RFF check runs and where `equivariant` or `dense` is challenged. Sweeps of `mlp` use the last.
  cells: representative
  # Structure remains if more than this share of a residual's variance can be explained.
  tolerance: 0.01
  # Table 1 and Figure 5.
  decorrelation:
    # Time units, over all members, of a separate run that is kept at every step. Files use their snapshots.
    duration: auto  # 25000.0 for Lorenz-96
    # In time units. A decorrelation time that is not reached by then is left empty.
    longest_lag: auto  # 10.0 for Lorenz-96
  # The Lyapunov spectrum and the Kaplan–Yorke dimension.
  lyapunov:
    # Time units over which growth rates are averaged.
    duration: auto  # 2000.0 for Lorenz-96
  # The residual check by random Fourier features (Table 2).
  rff:
    # Whose residuals to check, of those that are run.
    estimators: [dense, equivariant, mlp]
    # How many test snapshots to use at most, spread over the block.
    rows: 16000
    # Probe counts. Each set is the start of the next.
    probes: [250, 500, 750]
    # As multiples of the median distance between observations.
    lengthscales: [0.25, 0.5, 1.0]
    # The ridge penalties to try.
    penalties: [0.001, 0.01, 0.1, 1.0, 10.0, 100.0, 1000.0, 10000.0, 100000.0, 1000000.0]
    # Contiguous folds of the cross-validation.
    folds: 5
    # Draws of the multiplier bootstrap.
    draws: 1000
    # The chance that noise alone makes any probe of one setting significant.
    alpha: 0.05
    # Rows that share a multiplier. `auto` follows the residual's autocorrelation time; 1 is the paper's
    # test.
    block_rows: auto
  # Figure 2. Each sweep refits with `snapshots`, `width` or `steps` multiplied by each of its factors, at
  # those of its `forcings` that are in the study. The longest `steps` fit challenges the map's network.
  saturation:
    - {estimator: equivariant, varied: steps, factors: [1.5], forcings: all}
    - {estimator: dense, varied: steps, factors: [1.5], forcings: all}
    - {estimator: equivariant, varied: steps, factors: [0.25], forcings: [8.0]}
    - {estimator: equivariant, varied: snapshots, factors: [0.03], forcings: all}
    - {estimator: equivariant, varied: width, factors: [0.5], forcings: all}
    - {estimator: mlp, varied: snapshots, factors: [0.03, 0.2], forcings: all}
    - {estimator: mlp, varied: width, factors: [0.25, 0.5], forcings: all}

# The `robustness` target, which is outside the default study.
robustness:
  # Further training seeds of each network, on the same data.
  extra_seeds: 2

# Plots.
figures:
  # Of the PNG files.
  dpi: 150
