# Two-dimensional Kolmogorov flow at three viscosities.
system: kolmogorov
simulation: {snapshots: 1200, members: 4}
equivariant: {steps: 2500}
diagnostics: {saturation: []}
cases:
  nu_0.025: {parameters: {viscosity: 0.025}}
  nu_0.01: {parameters: {viscosity: 0.01}}
  nu_0.005: {parameters: {viscosity: 0.005}}
