# Observe the energies of the low shells, with no phases, and predict the energy of each higher shell.
observation: shell_energy
target: shell_energy
shell_width: 2
cases:
  lorenz96: {forcings: [8]}
  kuramoto_sivashinsky_L22: {system: kuramoto_sivashinsky}
diagnostics: {saturation: [{estimator: dense, varied: steps, factors: [1.5]}]}
